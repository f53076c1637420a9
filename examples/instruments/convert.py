"""Converts an instrument's export to the Allotrope Simple Model (ASM)."""

import io
from pathlib import PurePosixPath

from allotropy.to_allotrope import allotrope_from_io

VENDOR_OF_FOLDER = {
    "vicell": "BECKMAN_VI_CELL_BLU",
    "gen5": "AGILENT_GEN5",
    "cedex": "ROCHE_CEDEX_BIOHT",
}


def main(input, context):
    file = input["input_file"]
    path = PurePosixPath(context.get_file_path(file))
    vendor = input.get("vendor") or vendor_of(path)
    asm = allotrope_from_io(io.BytesIO(context.read_file(file)["body"]), path.name, vendor)
    context.get_logger().info(f"Converted {path} as {vendor}")
    return context.write_file(asm, "asm.json", "IDS", labels=[{"name": "vendor", "value": vendor}])


def vendor_of(path):
    for folder in path.parent.parts:
        if vendor := VENDOR_OF_FOLDER.get(folder.lower()):
            return vendor
    folders = ", ".join(VENDOR_OF_FOLDER)
    raise ValueError(f"{path} is in none of the folders {folders}; move it, or set vendor in pipelineConfig")
