"""${message}"""

import sqlalchemy as sa
from alembic import op
${imports if imports else ""}
revision = "${up_revision}"
down_revision = "${down_revision}"


def upgrade() -> None:
    # A table whose ids must not be reused needs table_kwargs={"sqlite_autoincrement": True}.
    ${upgrades if upgrades else "pass"}
