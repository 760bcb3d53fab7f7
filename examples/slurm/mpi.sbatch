#!/bin/bash
# sbatch mpi.sbatch EXPERIMENT.ini [FLAG]...
# One rank per node, which uses all the node's cores. If the job dies, submit it again.
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --time=04:00:00

mpirun --bind-to none ssvm run "$@"
