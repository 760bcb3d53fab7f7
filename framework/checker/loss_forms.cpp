#include "checker/loss_forms.hpp"

#include <cmath>

#include "checker/result.hpp"
#include "checker/samples.hpp"
#include "host/item_outputs.hpp"
#include "support/error.hpp"

namespace ssvm {
namespace {

constexpr unsigned forms_of_states = SSVM_PER_PART | SSVM_BY_MISTAKES | SSVM_BY_CONFUSION;

std::string describe_disagreement(const ScoredExample& example, const States& y, unsigned form, double declared,
                                  double value) {
  return fmt::format("{} costs {:.9g} {}, but {:.9g} by value", describe(example, y), declared, describe_forms(form),
                     value);
}

/// The loss's value for a label set that has as many true, extra and missed labels as y has items. It is NaN if
/// the loss makes no sense of that.
double value_as_label_set(const ScoredExample& example, const States& y) try {
  const Case task = example.task();
  const auto [extra, missed] = count_errors(task, y);
  States truth(task.truth.size() + extra + 1);
  std::fill_n(truth.begin(), task.truth.size(), 1);
  States labels(truth.size());
  std::fill(labels.begin() + static_cast<std::ptrdiff_t>(missed), labels.end() - 1, 1);
  return loss_by_value(example.problem().loss, {&task.example, {truth.size(), 2, 0, nullptr}, truth.data()}, labels);
} catch (const PluginError&) {
  return NAN;
}

/// The host takes the loss of items from `by_counts`, so that `value` is free to serve outputs of states. Unless the
/// loss says that it is for items alone, its value may therefore read either kind of output.
void require_value_by_counts(const ScoredExample& example, const States& y) {
  const Instance& loss = example.problem().loss;
  const double declared = example.loss(y);
  if (!example.has_value_of_items()) {
    const double of_labels = value_as_label_set(example, y);
    if (!differs(declared, of_labels, 0)) return;
    if ((forms_of(loss.plugin()) & forms_of_states) != 0) {
      throw Doubt(describe_disagreement(example, y, SSVM_BY_COUNTS, declared, of_labels) +
                  " as a label set. That is right only if the loss means one thing for items and another for states.");
    }
  }
  if (const double value = loss_by_value(loss, example.query().task, y); differs(declared, value, 0))
    fail("{}", describe_disagreement(example, y, SSVM_BY_COUNTS, declared, value));
}

}  // namespace

void require_agreeing_forms(ScoredExample& example, const std::vector<States>& outputs) {
  const unsigned forms = forms_of(example.problem().loss.plugin(), example.problem().features);
  for (const unsigned form : {SSVM_PER_PART, SSVM_BY_MISTAKES, SSVM_BY_CONFUSION, SSVM_PER_ITEM}) {
    if ((forms & form) == 0 || (example.is_latent() && form == SSVM_BY_CONFUSION)) continue;
    const Table table = example.loss_table(form);
    for (const States& y : outputs) {
      if (const double declared = example.loss_by_table(form, table, y); differs(declared, example.loss(y), 0))
        fail("{}", describe_disagreement(example, y, form, declared, example.loss(y)));
    }
  }
  if ((forms & SSVM_BY_COUNTS) == 0) return;
  for (const States& y : outputs) require_value_by_counts(example, y);
}

}  // namespace ssvm
