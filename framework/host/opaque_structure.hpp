#pragma once

#include <string>

#include "host/constraint.hpp"
#include "host/registry.hpp"

namespace ssvm {

/// Features, loss and oracle in one, whose outputs the host never sees, as when they are Python objects. Its Ψ is one
/// row of the constant block. Its functions may be called on several threads, and throw std::runtime_error.
class OpaqueStructure {
 public:
  /// What a search maximises: the score, or the violation under one of the rescalings.
  enum class Goal : std::uint8_t { score, margin, slack };

  /// All that the host learns of an output y.
  struct Answer {
    double loss = 0;
    std::vector<ssvm_term> lead;  // Ψ(y) − Ψ(truth)
    std::string text = {};        // for a message, and only if it was asked for
  };

  virtual ~OpaqueStructure() = default;

  virtual std::size_t dimension() const = 0;
  /// What its author calls that search. Empty if it has none.
  virtual std::string name_of(Goal goal) const = 0;
  virtual Answer search(Goal goal, const Example& example, const ssvm_scores& scores, bool wants_text) const = 0;
  /// Ψ(truth).
  virtual std::vector<ssvm_term> true_terms(const Example& example) const = 0;
  /// The truth, and then all the outputs if it can list them.
  virtual std::vector<Answer> known_outputs(const Example& example) const = 0;
};

/// Registers features, a loss and an oracle of this name, which stand for the structure. It must outlive the registry.
void add_opaque_plugins(Registry& registry, const char* name, OpaqueStructure& structure, bool is_exact);

}  // namespace ssvm
