#pragma once

#include <deque>

#include "search/search.hpp"
#include "support/random.hpp"

namespace ssvm {

/// An example with its score tables under one random w.
struct Sample {
  enum class Origin : std::uint8_t {
    whole,
    piece,           // some lines of a chain, which are a chain too
    doubtful_piece,  // some lines of another structure, which may be no example although the features take them
  };

  ssvm_scores scores() const;

  /// Calls body(search), with this sample loaded for the plugins of that problem.
  template <class Body>
  auto with_search(const Problem& plugins, const Body& body) const {
    const Problem problem{plugins.features, plugins.loss, plugins.oracle, *examples, plugins.method};
    Search search(problem);
    search.load(example, scores());
    return body(search);
  }

  const Examples* examples;
  std::size_t example;
  Origin origin;
  std::array<Vector, 3> tables;
  std::array<std::size_t, 3> strides;
};

/// Samples for the checker, smallest first. Beside the data's own examples, there are short pieces of
/// them where that makes sense, so that brute force has a chance and counter-examples are small.
class Samples {
 public:
  Samples(const Problem& problem, Random& random);

  const std::vector<Sample>& all() const { return samples_; }

 private:
  void draw(const Problem& problem, const Subset& chosen, Sample::Origin origin, Random& random);

  std::unique_ptr<const Examples> pieces_;
  std::vector<Sample> samples_;
};

/// An example's place, truth and, if small, its potentials.
std::string describe(const Sample& sample, const ScoredExample& example);
/// As the plugin spells it, and by its states or items.
std::string describe(const ScoredExample& example, ConstOutput y);

}  // namespace ssvm
