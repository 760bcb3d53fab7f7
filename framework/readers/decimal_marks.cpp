#include "readers/decimal_marks.hpp"

#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {

void DecimalMarks::see(std::string_view cell, std::size_t column, std::size_t line, bool may_be_a_set) {
  if (table_.separator == ',' || table_.decimal != "auto") return;
  const std::size_t at = cell.find_first_of(".,");
  if (at == std::string::npos) {
    has_whole_[column] = true;
    return;
  }
  if (mark_ == 0) mark_ = cell[at];
  if (mark_ != cell[at]) {
    refuse(
        "{}: {} is ambiguous, since earlier numbers have '{}' as their decimal mark; set data.decimal to point or "
        "comma",
        table_.where(line), cite(cell), mark_);
  }
  if (is_proven_) return;
  if (groups_thousands(cell, mark_) || (may_be_a_set && mark_ == ',')) {
    if (doubts_[column].empty()) doubts_[column] = fmt::format("{}: {}", table_.where(line), cite(cell));
  } else {
    is_proven_ = true;
  }
}

void DecimalMarks::settle(std::string& known) const {
  if (mark_ == 0 || known.find(mark_) != std::string::npos) return;
  for (std::size_t c = 0; c < doubts_.size(); ++c) {
    if (is_proven_) break;
    // A point is the usual decimal mark beside tabs, and a fixed format gives it to every number.
    if (doubts_[c].empty() || (mark_ == '.' && table_.separator != ';' && !has_whole_[c])) continue;
    refuse(
        "{} is ambiguous: its '{}' may be a decimal mark, or may separate thousands or labels; set data.decimal to "
        "point or comma, or features.name for sets of labels",
        doubts_[c], mark_);
  }
  known += mark_;
}

}  // namespace ssvm
