#pragma once

#include "store/folder.hpp"

namespace ssvm {

struct Cell {
  std::string text;
  double number = NAN;  // what it sorts by, if it is one
};

/// The trials as people read them: what varies, how each ended, and how well it does.
struct TrialTable {
  explicit TrialTable(const Results& results);

  std::vector<std::string> header;
  std::vector<bool> is_numeric;
  std::vector<std::vector<Cell>> rows;  // one per trial
};

/// An error rate as a percentage, any other metric to four digits; "-" for NaN.
std::string format_metric(const std::string& name, double value);
std::string format_gap(double gap);

/// Aligned text, with the best trial starred and each trial's reason for ending short below.
std::string to_text_table(const Results& results);

}  // namespace ssvm
