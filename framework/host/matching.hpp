// Which plugins fit together, judged only by what they declare.
#pragma once

#include <optional>

#include "host/examples.hpp"

namespace ssvm {

/// How the most violated output is found.
struct Method {
  enum class Kind : std::uint8_t {
    native,       // the oracle's own search
    added_costs,  // margin rescaling by a plain argmax of φ + costs
    branching,    // slack rescaling by branch and bound over a plain argmax
    counting,     // either rescaling by branch and bound over a plain argmax of items
    hull,         // slack rescaling by the oracle's margin search, which gives only a bound
  };

  Kind kind = Kind::native;
  ssvm_rescaling rescaling = SSVM_MARGIN;
  unsigned form = 0;  // of the loss
};

/// All that an oracle will have to search: the training examples, and then the held-out ones.
using ExampleSets = std::vector<const Examples*>;

/// The best way for this oracle to serve the others, if there is one.
std::optional<Method> match(const Instance& features, const Plugin& loss, const Plugin& oracle,
                            const ExampleSets& examples, ssvm_rescaling rescaling);

/// Refuses a loss that does not fit the features, and says which would.
void require_fit(const Registry& registry, const Instance& features, const Plugin& loss);

/// Refuses an oracle that does not fit or cannot reach the examples, and says which would.
Method require_fit(const Registry& registry, const Instance& features, const Plugin& loss, const Instance& oracle,
                   const ExampleSets& examples, ssvm_rescaling rescaling);

/// The oracle of the strongest guarantee, and then of the least effort, among those that fit.
const Plugin& choose_oracle(const Registry& registry, const Instance& features, const Plugin& loss,
                            const ExampleSets& examples, ssvm_rescaling rescaling, bool needs_marginals);

/// The forms that a loss declares.
unsigned forms_of(const Plugin& loss);
/// Those that apply to these features.
unsigned forms_of(const Plugin& loss, const Instance& features);
std::string describe_forms(unsigned forms);

}  // namespace ssvm
