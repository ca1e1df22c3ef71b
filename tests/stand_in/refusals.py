"""The error that a Bot API method answers with."""

from http import HTTPStatus


class RefusalError(Exception):
    def __init__(self, reason="", status=400, **parameters):
        phrase = "Request Entity Too Large" if status == 413 else HTTPStatus(status).phrase
        super().__init__(f"{phrase}: {reason}" if reason else phrase)
        self.status = status
        self.parameters = parameters

    def json(self):
        body = {"ok": False, "error_code": self.status, "description": str(self)}
        return body | {"parameters": self.parameters} if self.parameters else body


def require(condition, reason, status=400):
    if not condition:
        raise RefusalError(reason, status)
