#pragma once

#include <set>

#include "store/folder.hpp"

namespace ssvm {

/// Refuses a folder in which the results, the report or a figure would replace a file that ssvm did not write.
/// `new_figures` are those that will be drawn beside the stored ones.
void require_own_files(const Folder& folder, const std::vector<std::string>& new_figures = {});

/// Removes the charts of an earlier report, and returns the names of all other files in figures/, without extensions.
std::set<std::string> clear_charts(const Folder& folder);

/// Whether another program's file stands where a figure's PDF would go.
bool is_foreign_pdf(const std::filesystem::path& file);

}  // namespace ssvm
