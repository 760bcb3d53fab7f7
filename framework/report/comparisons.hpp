// Tables of paired tests, for the systems of a sweep and for any others alike.
#pragma once

#include "report/study.hpp"

namespace ssvm {

/// The columns of a table of comparisons, after those that name the system.
void add_comparison_columns(PlainTable& table, const std::string& figure, const std::string& difference);
/// The cells of those columns. The baseline itself has no `paired`.
std::vector<std::string> comparison_cells(const MetricKind& metric, double figure, const PairedDifference* paired);

inline constexpr const char* note_on_comparisons =
    "Each interval is of 95% by itself, from resampling the examples in pairs, and is in points for an error rate. p "
    "and the "
    "verdicts are corrected for the number of comparisons, by Holm's method.";

/// Every kind of trial against the best of its data set. It has no rows where there is nothing to compare.
PlainTable comparisons_of(const Study& study);

}  // namespace ssvm
