// Predictions that another program has made, measured by their labels alone.
#pragma once

#include "report/resampling.hpp"

namespace ssvm {

/// The file has a label for each line of the data, alone or in the data's own format. `like` has the truth, and is not
/// yet measured or was measured for another system.
Runs read_predictions(const std::string& path, const Predictions& like, const std::string& format);

}  // namespace ssvm
