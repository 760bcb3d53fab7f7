#pragma once

namespace ssvm {

/// The most bytes that this process could ever hold: the machine's memory, or less under `ulimit -v`.
double memory_limit();

}  // namespace ssvm
