import shutil

import pytest
from workflow_runs import Project


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def _copy(project, tmp_path):
    shutil.copytree(project.folder, tmp_path / "project")
    return Project(tmp_path / "project")


@pytest.fixture(scope="session")
def _fitted(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("fitted"))
    project.metrics()
    return project


@pytest.fixture
def fitted(_fitted, tmp_path):
    """A project whose tiny benchmark has its tables."""
    return _copy(_fitted, tmp_path)


@pytest.fixture(scope="session")
def _finished(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("finished"))
    project.run()
    return project


@pytest.fixture
def finished(_finished, tmp_path):
    """A project whose tiny benchmark Snakemake has run to the end. For slow tests only."""
    return _copy(_finished, tmp_path)
