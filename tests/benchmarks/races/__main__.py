"""Runs the races whose names start with one of the arguments, or all."""

import sys

import kernels
import linear
import networks
import overheads
import raw_data
import structures
import tagging
from datasets import FOLDER, PUBLIC
from results import HEADER, save
from sides import CORES

RACES = linear.RACES | raw_data.RACES | kernels.RACES | tagging.RACES | structures.RACES
RACES |= networks.RACES | overheads.RACES
chosen = [race for name, race in RACES.items() if name.startswith(tuple(sys.argv[1:]) or "")]
if not chosen:
    sys.exit(f"There is no such race. There are: {' '.join(RACES)}")
source = "Public data" if PUBLIC else "Generated stand-ins, since SSVM_DATA is not set"
title = f"{source}; {CORES} cores"
print(f"{title}. Figures in brackets are for one thread.\n\n{HEADER}", flush=True)
rows = []
for race in chosen:
    for row in race():
        rows.append(row)
        print(row.markdown(), flush=True)
        save(FOLDER, rows, title)
print(f"\nSee races.json, races.md and races.svg in {FOLDER}.")
