#pragma once

#include "report/plain_table.hpp"
#include "store/folder.hpp"

namespace ssvm {

struct Cell {
  std::string text;
  double number = NAN;  // what it sorts by, if it is one
};

/// The trials as people read them: what varies, how each ended, and how well it does.
struct TrialTable {
  enum class Detail : std::uint8_t { full, brief };

  /// A brief table has only the settings and the held-out metrics.
  explicit TrialTable(const Results& results, Detail detail = Detail::full);

  std::vector<std::string> header;
  std::vector<bool> is_numeric;
  std::vector<std::vector<Cell>> rows;  // one per trial
};

/// An error rate as a percentage, any other metric to four digits; "-" for NaN.
std::string format_metric(const std::string& name, double value);
std::string format_gap(double gap);

/// Why trials ended short, a line for each cause.
std::vector<std::string> reasons_of(const Results& results);
/// Which models are no better than a constant, a line for each likely cause.
std::vector<std::string> warnings_of(const Results& results);

/// With the best trial starred, and each trial's reason for ending short below.
PlainTable plain_table(const Results& results);
inline std::string to_text_table(const Results& results) { return render(plain_table(results), "table"); }

/// How each label or type of chunk fares on a trial's held-out splits; for cv, in the first repeat.
PlainTable label_table(const std::filesystem::path& trial, bool is_rounded = true);

}  // namespace ssvm
