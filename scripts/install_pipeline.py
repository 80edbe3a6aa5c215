"""Installs spaCy's small English pipeline: by spaCy's own download, or else from conda-forge."""

import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from narrkit.core.errors import MissingPipelineError
from narrkit.models.pipelines import DEFAULT_PIPELINE, require_pipeline


def install_from_conda_forge() -> bool:
    """Whether the pipeline could be installed."""
    conda = shutil.which("micromamba") or shutil.which("mamba") or shutil.which("conda")
    if conda is None:
        return False
    with tempfile.TemporaryDirectory() as scratch:
        prefix = Path(scratch, "env")
        options = ["--yes", "--quiet", "--no-deps", "--override-channels", "--channel", "conda-forge"]
        subprocess.run([conda, "create", *options, "--prefix", prefix, f"spacy-model-{DEFAULT_PIPELINE}=3.8"])
        # The package is plain data, so it works in any environment that it is copied to.
        init_file = next(prefix.rglob(f"{DEFAULT_PIPELINE}/__init__.py"), None)
        if init_file is None:
            return False
        site_packages = init_file.parents[1]
        for folder in site_packages.glob(f"{DEFAULT_PIPELINE}*"):
            shutil.copytree(folder, Path(sysconfig.get_path("purelib"), folder.name), dirs_exist_ok=True)
    return True


if __name__ == "__main__":
    try:
        require_pipeline(DEFAULT_PIPELINE)
    except MissingPipelineError as error:
        if not install_from_conda_forge():
            print(f"warning: {error}", file=sys.stderr)
