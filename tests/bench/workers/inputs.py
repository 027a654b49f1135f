"""Makes the inputs that the command cannot. The last argument is the file or folder to write."""

import shutil
import sys
from pathlib import Path

import netCDF4
import numpy as np
from rooms import Head, Room, write_wav
from safetensors import safe_open
from safetensors.numpy import save_file
from sofa_files import write_list


def grid(count, path):
    """A Fibonacci spiral."""
    steps = np.arange(int(count))
    heights = 1 - (2 * steps + 1) / len(steps)
    write_list(path, np.c_[steps * 137.50776405 % 360, np.degrees(np.arcsin(heights))])


def compressed(source, path):
    """Shuffled and deflated, as the public databases are."""
    with netCDF4.Dataset(source) as old, netCDF4.Dataset(path, "w") as new:
        new.setncatts(old.__dict__)
        for name, dimension in old.dimensions.items():
            new.createDimension(name, len(dimension))
        for name, variable in old.variables.items():
            copy = new.createVariable(name, "f8", variable.dimensions, zlib=True, complevel=1)
            copy.setncatts(variable.__dict__)
            copy[:] = variable[:]


def copies(count, *paths):
    *sources, folder = map(Path, paths)
    folder.mkdir()
    for number in range(int(count)):
        (folder / f"{number:03}.sofa").hardlink_to(sources[number % len(sources)])


def takes(head, sweep, folder):
    Path(folder).mkdir()
    shutil.copy(sweep, folder)
    directions = [(azimuth, 0) for azimuth in range(0, 360, 30)]
    Room().measure(Head(head), directions, Path(folder))


def muted(source, path):
    """With a head of zeros, since an untrained network's levels would overflow."""
    with safe_open(source, "numpy") as file:
        arrays, metadata = {name: file.get_tensor(name) for name in file.keys()}, file.metadata()  # noqa: SIM118
    arrays["network.head.weight"] *= 0
    del metadata["checksum"]
    save_file(arrays, path, metadata)


def noise(seconds, path):
    write_wav(path, 48000, np.random.default_rng(1).normal(0, 0.1, 48000 * int(seconds)))


if __name__ == "__main__":
    makers = {maker.__name__: maker for maker in (grid, compressed, copies, takes, muted, noise)}
    makers[sys.argv[1]](*sys.argv[2:])
