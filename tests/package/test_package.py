"""hrtfup as other projects get it."""

import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def run(*words, **options):
    result = subprocess.run(list(map(str, words)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def consumer_output(folder, option):
    source = ROOT / "tests/package/consumer"
    run("cmake", "-G", "Ninja", "-S", source, "-B", folder, "-DCMAKE_CXX_FLAGS=-O1", option)
    run("cmake", "--build", folder)
    return run(folder / "consumer")


@pytest.fixture
def installed(build, tmp_path):
    """An installation, moved from where it was made."""
    run("cmake", "--install", build, "--prefix", tmp_path / "first")
    return (tmp_path / "first").rename(tmp_path / "moved here")


def test_the_installed_command_uses_its_own_models(installed, kemar, tmp_path):
    command = installed / "bin/hrtfup"
    run(command, "sparsify", kemar, "-o", "few.sofa", "--layout", "lap3", cwd=tmp_path)
    upsample = [command, "upsample", "few.sofa", "-o", "dense.sofa", "--force"]
    run(*upsample, cwd=tmp_path)
    run(*upsample, "--model", "hrtfformer-lap3", cwd=tmp_path)
    shutil.rmtree(installed / "share/hrtfup")
    assert subprocess.run(upsample, cwd=tmp_path, capture_output=True).returncode == 1


def test_find_package(installed, tmp_path):
    assert consumer_output(tmp_path / "build", f"-DCMAKE_PREFIX_PATH={installed}") == "19\n"


def test_fetch_content(tmp_path):
    copy = tmp_path / "hrtfup"
    for folder in ("cmake", "include", "models"):
        shutil.copytree(ROOT / folder, copy / folder)
    shutil.copy(ROOT / "CMakeLists.txt", copy)
    git = ["git", "-C", copy, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    run(*git, "init", "--initial-branch=main")
    run(*git, "add", ".")
    run(*git, "commit", "--message=Copy")
    assert consumer_output(tmp_path / "build", f"-DREPOSITORY={copy.as_uri()}") == "19\n"


def test_each_header_compiles_alone():
    flags = run("pkg-config", "--cflags", "eigen3", "netcdf", "hdf5").split()

    def compile_alone(header):
        command = ["c++", "-std=c++20", "-fsyntax-only", f"-I{ROOT}/include", *flags, "-xc++", "-"]
        run(*command, input=f'#include "{header}"\n')

    headers = sorted((ROOT / "include").rglob("*.hpp"))
    headers = [path for path in headers if "#include <cuda" not in path.read_text()]
    assert headers
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(compile_alone, headers))
