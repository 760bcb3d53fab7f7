// What a sweep shows, in sentences that the terminal and the page share.
#pragma once

#include "report/study.hpp"

namespace ssvm {

struct Findings {
  Findings(const Results& results, const Study& study);

  std::vector<std::string> answers;  // for each data set: the best trial, then slack against margin
  std::vector<std::string> cautions;
};

}  // namespace ssvm
