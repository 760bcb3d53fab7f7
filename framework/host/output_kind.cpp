#include "host/output_kind.hpp"

#include <cmath>

#include "host/instance.hpp"
#include "host/item_outputs.hpp"
#include "host/state_outputs.hpp"
#include "support/error.hpp"

namespace ssvm {

const OutputKind& output_kind(const Layout& layout) {
  static const ItemOutputs items;
  static const StateOutputs factor_graph(true);
  static const StateOutputs other_states(false);
  if ((layout.flags & SSVM_ITEMS) != 0) return items;
  return (layout.flags & (SSVM_NO_POTENTIALS | SSVM_HIGHER_ORDER)) == 0 ? factor_graph : other_states;
}

double checked_loss(const Instance& loss, double value) {
  if (!std::isfinite(value) || (value < 0 && loss.loss().is_signed == 0)) {
    loss.blame(fmt::format("it returned {}, and a loss must be finite and not negative", value));
  }
  return value;
}

double loss_by_value(const Instance& loss, const ssvm_case& task, ConstOutput y) {
  double value = NAN;
  loss.call(loss.loss().value, &task, y.data(), &value);
  return checked_loss(loss, value);
}

void require_finite_term(const Instance& features, const ssvm_term& term) {
  if (!std::isfinite(term.coefficient)) features.blame(fmt::format("a term has the coefficient {}", term.coefficient));
}

}  // namespace ssvm
