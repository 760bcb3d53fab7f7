// Trials and data sets in words, for titles, legends and tables of systems.
#pragma once

#include "sweep/selection.hpp"

namespace ssvm {

/// "SVM, slack rescaling, rbf kernel": what tells a trial from the contest's others, among its method and these keys.
std::string name_in_words(const Contest& contest, const Candidate& trial, const std::vector<std::string>& keys);

/// The contest's name, with "ocr" for ocr/train.txt.gz and "noisy sequences" for that generator.
std::string title_of(const Contest& contest);

/// "cross-validated chunk F1", "test error (%)".
std::string axis_title(const std::string& metric, const std::string& split);

}  // namespace ssvm
