#pragma once

#include <string>
#include <vector>

namespace ssvm {

/// The names in Mulan's XML file of labels, at any depth.
std::vector<std::string> read_mulan_labels(const std::string& path);

}  // namespace ssvm
