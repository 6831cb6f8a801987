import pytest


@pytest.fixture
def evaluate(app):
    """Runs these cases, by default with the scripted player "a", and gives the report."""

    def run(*cases, players=None, status=0, options=(), **settings):
        file = app.file(*players or [app.model("a")], path="e.toml", cases=list(cases), **settings)
        return app.json("eval", file, *options, status=status)

    return run
