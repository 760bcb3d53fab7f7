#pragma once

#include "search/search.hpp"
#include "support/random.hpp"

namespace ssvm {

/// The outputs to hold an answer against.
struct Rivals {
  /// All outputs if they are few. Else the truth, the answer, their neighbours, the oracle's answers under other
  /// potentials, and some far from all of those, which an oracle with a hidden limit would never suggest.
  Rivals(Search& search, const States& answer, Random& random);

  std::vector<States> outputs;
  bool are_all = false;
};

/// Shrinks an example of items to a size that brute force can cover, by settling all but a few of them.
struct FewItems {
  /// The open items are some of those that tell the two outputs apart, and some others. `first` stays allowed.
  FewItems(const ScoredExample& example, const States& first, const States& second, Random& random);

  std::vector<Restriction> restrictions;
  std::vector<States> outputs;  // all that meet them, if the plugin can say what it allows
};

}  // namespace ssvm
