#include "host/output_kind.hpp"

#include <cmath>

#include "host/instance.hpp"
#include "host/item_outputs.hpp"
#include "host/state_outputs.hpp"
#include "support/error.hpp"

namespace ssvm {

const OutputKind& output_kind(const Layout& layout) {
  static const ItemOutputs items;
  static const StateOutputs states(true);
  static const StateOutputs states_without_potentials(false);
  if ((layout.flags & SSVM_ITEMS) != 0) return items;
  return (layout.flags & SSVM_NO_POTENTIALS) == 0 ? states : states_without_potentials;
}

double checked_loss(const Instance& loss, double value) {
  if (!std::isfinite(value) || (value < 0 && loss.loss().is_signed == 0)) {
    loss.blame(fmt::format("it returned {}, and a loss must be finite and not negative", value));
  }
  return value;
}

void require_finite_term(const Instance& features, const ssvm_term& term) {
  if (!std::isfinite(term.coefficient)) features.blame(fmt::format("a term has the coefficient {}", term.coefficient));
}

}  // namespace ssvm
