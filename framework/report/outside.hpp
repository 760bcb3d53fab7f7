// Predictions that another program has made, measured by their labels alone.
#pragma once

#include "readers/schema.hpp"
#include "report/resampling.hpp"

namespace ssvm {

/// The data that they were made for.
struct Reference {
  Predictions truth;  // of which only the labels count, and no measurement
  Schema schema;
  /// For each line that `ssvm predict` would answer, whether it is measured. A row with no label is not.
  std::vector<bool> is_measured = {};
};

/// The file has a label for each line of the data, alone or in the data's own format. What the user should know is
/// added to `notes`.
Runs read_predictions(const std::string& path, const Reference& reference, Notes& notes);

}  // namespace ssvm
