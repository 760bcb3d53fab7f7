#pragma once

#include "store/folder.hpp"

namespace ssvm {

/// Draws figures/ and writes report.html from the folder alone. Returns why any figure is missing.
std::vector<std::string> write_report(const Results& results, const Folder& folder);

}  // namespace ssvm
