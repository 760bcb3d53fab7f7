#pragma once

#include "settings/point.hpp"
#include "support/note.hpp"

namespace ssvm {

struct GridPoint {
  std::string variant;
  Point::Choices choices;
};

/// Refuses unknown keys, and malformed values of the host's keys. Paths depend on the machine, and are left for later.
void check_keys(const Experiment& experiment, const Registry& registry);

/// Leaves out the variants that lack a file and may be skipped, and adds a note on each.
Experiment without_missing_variants(Experiment experiment, const Registry& registry, Notes& notes);

/// Every combination of the listed values, for each variant, with the last key changing fastest.
std::vector<GridPoint> grid_of(const Experiment& experiment);

/// All the assignments, the variants' last.
std::vector<const Assignment*> assignments_of(const Experiment& experiment);

}  // namespace ssvm
