#pragma once

#include <set>

#include "report/gnuplot.hpp"
#include "store/folder.hpp"
#include "support/files.hpp"

namespace ssvm {

FileKind report_file();
/// A figure of this folder's, in one format.
FileKind image_file(const Folder& folder, Image format);

/// Refuses a folder in which the results, the report or a figure would replace a file that ssvm did not write.
/// `new_figures` are those that will be drawn beside the stored ones.
void require_own_files(const Folder& folder, const std::vector<std::string>& new_figures = {});

/// Removes the charts of an earlier report, and returns the names of all other files in figures/, without extensions.
std::set<std::string> clear_charts(const Folder& folder);

}  // namespace ssvm
