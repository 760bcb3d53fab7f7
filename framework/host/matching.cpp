#include "host/matching.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

/// In the order of preference.
constexpr std::array<std::pair<unsigned, const char*>, 6> known_forms{{{SSVM_PER_ITEM, "per item"},
                                                                       {SSVM_BY_COUNTS, "by counts"},
                                                                       {SSVM_BY_MISTAKES, "by mistakes"},
                                                                       {SSVM_PER_PART, "per part"},
                                                                       {SSVM_BY_CONFUSION, "by confusion"},
                                                                       {SSVM_ANY_LOSS, "by value"}}};

unsigned preferred(unsigned forms) {
  const auto* const found =
      std::ranges::find_if(known_forms, [&](const auto& form) { return (forms & form.first) != 0; });
  return found == known_forms.end() ? 0 : found->first;
}

bool loss_fits(const Instance& features, const Plugin& loss) {
  return loss.fits(features.layout()) && (!features.has(SSVM_PREDICTS_SCORES) || loss.loss_table.of_scores != nullptr);
}

bool has_single_parts(const ExampleSets& sets) {
  for (const Examples* examples : sets) {
    for (std::size_t e = 0; e < examples->size(); ++e) {
      if ((*examples)[e].shape.parts > 1) return false;
    }
  }
  return true;
}

struct Effort {
  double operations = 0;
  std::string out_of_reach = {};  // where, if the operations are infinite
};

Effort effort_of(const Instance& oracle, const ExampleSets& sets) {
  // An oracle that states no effort is never preferred to one that does.
  if (oracle.oracle().effort == nullptr) return {1e300};
  Effort effort;
  for (const Examples* examples : sets) {
    for (std::size_t e = 0; e < examples->size(); ++e) {
      double operations = 0;
      oracle.call(oracle.oracle().effort, &(*examples)[e].shape, &operations);
      if (std::isinf(operations)) return {operations, examples->data().where(e)};
      effort.operations += operations;
    }
  }
  return effort;
}

/// The oracles that fit with their default options, best first.
std::vector<const Plugin*> ranked_oracles(const Registry& registry, const Instance& features, const Plugin& loss,
                                          const ExampleSets& examples, ssvm_rescaling rescaling) {
  std::vector<std::tuple<int, bool, double, std::string, const Plugin*>> ranking;
  for (const Plugin& oracle : registry.plugins()) {
    if (oracle.oracle == nullptr || std::ranges::count(oracle.declared_options(), nullptr, &ssvm_option::fallback) > 0)
      continue;
    if (oracle.oracle_table.allows != nullptr) continue;  // it would change the problem
    const auto method = match(features, loss, oracle, examples, rescaling);
    if (!method) continue;
    const double operations = effort_of(Instance(oracle, {}, features.fitted()), examples).operations;
    if (std::isinf(operations)) continue;
    ranking.emplace_back(oracle.oracle_table.guarantee, method->kind == Method::Kind::hull, operations, oracle.name,
                         &oracle);
  }
  std::ranges::sort(ranking);
  std::vector<const Plugin*> oracles;
  oracles.reserve(ranking.size());
  for (const auto& entry : ranking) oracles.push_back(std::get<const Plugin*>(entry));
  return oracles;
}

std::string names_of(const std::vector<const Plugin*>& plugins) {
  std::vector<std::string> names;
  names.reserve(plugins.size());
  for (const Plugin* plugin : plugins) names.emplace_back(plugin->name);
  return names.empty() ? "none" : join(names);
}

std::string describe_search(const Instance& features, const Plugin& loss, ssvm_rescaling rescaling) {
  return fmt::format("the structure '{}' under {} (known {}) with {} rescaling", features.layout().structure,
                     loss.title(), describe_forms(forms_of(loss, features)),
                     rescaling == SSVM_SLACK ? "slack" : "margin");
}

}  // namespace

unsigned forms_of(const Plugin& loss) {
  const ssvm_loss& table = loss.loss_table;
  const auto if_set = [](auto function, unsigned form) { return function != nullptr ? form : 0; };
  return if_set(table.per_part, SSVM_PER_PART) | if_set(table.by_mistakes, SSVM_BY_MISTAKES) |
         if_set(table.by_confusion, SSVM_BY_CONFUSION) | if_set(table.per_item, SSVM_PER_ITEM) |
         if_set(table.by_counts, SSVM_BY_COUNTS) | SSVM_ANY_LOSS;
}

unsigned forms_of(const Plugin& loss, const Instance& features) {
  return forms_of(loss) & features.outputs().loss_forms();
}

std::string describe_forms(unsigned forms) {
  std::vector<std::string> names;
  for (const auto& [form, name] : known_forms) {
    if ((forms & form) != 0) names.emplace_back(name);
  }
  return join(names);
}

std::optional<Method> match(const Instance& features, const Plugin& loss, const Plugin& oracle,
                            const ExampleSets& examples, ssvm_rescaling rescaling) {
  if (!oracle.fits(features.layout())) return std::nullopt;
  const ssvm_oracle& table = oracle.oracle_table;
  const bool takes_loss = table.only_loss == nullptr || std::string_view(table.only_loss) == loss.name;
  unsigned forms = takes_loss ? forms_of(loss, features) : 0;
  // An oracle counts mistakes against the truth's states, which a hidden or an unknown one is not.
  if (takes_loss && examples.front()->is_latent())
    forms = (forms & (SSVM_PER_PART | SSVM_ANY_LOSS)) | (has_single_parts(examples) ? SSVM_PER_PART : 0);
  const bool slack = rescaling == SSVM_SLACK;
  if (const unsigned form = preferred(forms & (slack ? table.slack_forms : table.margin_forms))) {
    return Method{Method::Kind::native, rescaling, form};
  }
  if (features.has(SSVM_NO_POTENTIALS)) return std::nullopt;
  if (features.outputs().has_items()) {
    if (loss.loss_table.per_item != nullptr)
      return Method{slack ? Method::Kind::branching : Method::Kind::added_costs, rescaling, SSVM_PER_ITEM};
    if (loss.loss_table.by_counts == nullptr || table.guarantee != SSVM_EXACT) return std::nullopt;
    return Method{Method::Kind::counting, rescaling, SSVM_ANY_LOSS};
  }
  // With one part, any loss is a cost per state.
  if (loss.loss_table.per_part != nullptr || has_single_parts(examples)) {
    return Method{slack ? Method::Kind::branching : Method::Kind::added_costs, rescaling, SSVM_PER_PART};
  }
  if (!features.outputs().is_factor_graph()) return std::nullopt;  // the hull is walked by scaling the potentials
  if (const unsigned form = preferred(forms & table.margin_forms)) return Method{Method::Kind::hull, rescaling, form};
  return std::nullopt;
}

void require_fit(const Registry& registry, const Instance& features, const Plugin& loss) {
  if (loss_fits(features, loss)) return;
  std::vector<const Plugin*> fitting;
  for (const Plugin& other : registry.plugins()) {
    if (other.loss != nullptr && loss_fits(features, other)) fitting.push_back(&other);
  }
  refuse("{} does not fit the structure '{}' of {}; losses that fit: {}", loss.title(), features.layout().structure,
         features.plugin().title(), names_of(fitting));
}

Method require_fit(const Registry& registry, const Instance& features, const Plugin& loss, const Instance& oracle,
                   const ExampleSets& examples, ssvm_rescaling rescaling) {
  const auto fitting = [&] { return names_of(ranked_oracles(registry, features, loss, examples, rescaling)); };
  const auto method = match(features, loss, oracle.plugin(), examples, rescaling);
  if (!method) {
    refuse("{} cannot search {}; oracles that can: {}", oracle.plugin().title(),
           describe_search(features, loss, rescaling), fitting());
  }
  if (const Effort effort = effort_of(oracle, examples); std::isinf(effort.operations)) {
    refuse("the example at {} is too large for {}; oracles that can search it: {}", effort.out_of_reach,
           oracle.plugin().title(), fitting());
  }
  return *method;
}

const Plugin& choose_oracle(const Registry& registry, const Instance& features, const Plugin& loss,
                            const ExampleSets& examples, ssvm_rescaling rescaling, bool needs_marginals) {
  std::vector<const Plugin*> oracles = ranked_oracles(registry, features, loss, examples, rescaling);
  if (needs_marginals) {
    std::erase_if(oracles, [](const Plugin* oracle) { return oracle->oracle_table.marginals == nullptr; });
    if (oracles.empty())
      refuse("the CRF needs marginals, which no oracle gives for the structure '{}' on examples of this size",
             features.layout().structure);
  }
  if (oracles.empty()) {
    refuse(
        "no oracle can search {} on examples of this size; a plain argmax needs a loss that has per_part or "
        "by_mistakes, or for items per_item or by_counts",
        describe_search(features, loss, rescaling));
  }
  return *oracles.front();
}

}  // namespace ssvm
