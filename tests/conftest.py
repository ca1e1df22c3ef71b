"""Real databases, each test its own. PostgreSQL joins in when MOODBAYES_TEST_POSTGRES names a server."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from uuid import uuid4

import pytest
from hypothesis import HealthCheck, settings
from sqlalchemy import create_engine, make_url

from moodbayes import Analyzer

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("MOODBAYES_", "TELEGRAM_")) and name != "MOODBAYES_TEST_POSTGRES":
            monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def corpora():
    folder = Path(__file__).parents[2] / "shared" / "corpora"
    if not folder.is_dir():
        pytest.skip("the corpora are not beside the checkout")
    return folder


@pytest.fixture(scope="session")
def fresh_install(tmp_path_factory):
    path = tmp_path_factory.mktemp("fresh") / "moodbayes.db"
    Analyzer(path).close()
    return path


@pytest.fixture
def db(fresh_install, tmp_path):
    """The path of a SQLite database that holds the starter and nothing else."""
    return Path(shutil.copy(fresh_install, tmp_path))


@pytest.fixture
def postgres_url(request):
    """An empty PostgreSQL database, in the encoding given as its parameter."""
    if not os.environ.get("MOODBAYES_TEST_POSTGRES"):
        pytest.skip("MOODBAYES_TEST_POSTGRES is not set")
    server = make_url(os.environ["MOODBAYES_TEST_POSTGRES"]).set(drivername="postgresql+psycopg")
    name, engine = f"test_{uuid4().hex}", create_engine(server, isolation_level="AUTOCOMMIT")
    with engine.connect() as connection:
        connection.exec_driver_sql(
            f"CREATE DATABASE {name} ENCODING '{getattr(request, 'param', 'UTF8')}' LOCALE 'C' TEMPLATE template0"
        )
        yield server.set(drivername="postgresql", database=name).render_as_string(hide_password=False)
        connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
    engine.dispose()


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    """Where a database that does not exist yet may be made, on each kind of server in turn."""
    return str(tmp_path / "new.db") if request.param == "sqlite" else request.getfixturevalue("postgres_url")


@pytest.fixture
def cli(tmp_path):
    """Runs the command in the test's folder, where its database is moodbayes.db, and checks the exit status."""

    def run(*arguments, status=0, stdin="", env=None):
        done = subprocess.run(
            [sys.executable, "-m", "moodbayes", *map(str, arguments)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            cwd=tmp_path,
            env=os.environ | (env or {}),
            timeout=300,
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run
