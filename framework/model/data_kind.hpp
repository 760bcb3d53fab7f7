#pragma once

#include "data/dataset.hpp"

namespace ssvm {

/// What the labels look like, as far as that tells the kind of data.
struct LabelSurvey {
  /// More than so many distinct labels are not counted.
  static constexpr std::size_t few = 10;

  explicit LabelSurvey(const Dataset& data);

  std::size_t distinct = 0;
  std::size_t numbers = 0;    // lines whose label is one
  std::size_t fractions = 0;  // those that are not whole
};

/// One of the ABI's kinds of data, such as SSVM_CLASSES.
unsigned kind_of(const Dataset& data);

}  // namespace ssvm
