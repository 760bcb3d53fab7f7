#include "report/figure_spec.hpp"

#include <algorithm>

#include "model/evaluate.hpp"
#include "settings/key.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

const std::vector<Key> figure_keys{
    {"kind", SSVM_TEXT, nullptr,
     "points hyperplanes decision-regions decision-values implicit-space kernel-profile lift"},
    {"variants"},
    {"title"},
    {"x_label"},
    {"y_label"},
    {"range", SSVM_NUMBER},
    {"query", SSVM_NUMBER},
    {"pair", SSVM_NUMBER},
    {"centre", SSVM_NUMBER},
    {"step", SSVM_NUMBER, nullptr, nullptr, {above_zero}},
    {"limit", SSVM_NUMBER, nullptr, nullptr, {above_zero}},
    {"distance", SSVM_NUMBER, nullptr, nullptr, {above_zero}},
    {"rings", SSVM_TEXT, nullptr, "yes no"},
};

class Reader {
 public:
  explicit Reader(const NamedSection& section) : section_(section) {
    for (const Assignment& assignment : section.assignments) {
      if (std::ranges::count(figure_keys, assignment.key, &Key::name) == 0) refuse_unknown_key(assignment, figure_keys);
    }
  }

  const Assignment* find(const std::string& key) const {
    const auto found = std::ranges::find(section_.assignments, key, &Assignment::key);
    return found == section_.assignments.end() ? nullptr : &*found;
  }

  /// A comma in a title is just a comma.
  std::string text(const std::string& key) const {
    return find(key) != nullptr ? to_text(parse(key, join(find(key)->values))) : "";
  }

  std::vector<double> numbers(const std::string& key, std::size_t count) const {
    if (find(key) == nullptr) return {};
    if (find(key)->values.size() != count) refuse("{}: {} takes {}", find(key)->origin, key, count_of(count, "number"));
    std::vector<double> values;
    for (const std::string& value : find(key)->values) values.push_back(std::get<double>(parse(key, value)));
    return values;
  }

  double number(const std::string& key) const { return find(key) != nullptr ? numbers(key, 1)[0] : 0; }

 private:
  Value parse(const std::string& key, const std::string& text) const {
    return std::ranges::find(figure_keys, key, &Key::name)->parse(*find(key), text);
  }

  const NamedSection& section_;
};

/// Why this trial cannot be drawn, if it cannot.
std::string obstacle(const FigureSpec& spec, const Trial& trial) {
  const Kernel::Kind kernel = trial.options.space().kernel.kind;
  const std::size_t width = trial.corpus->train().rows.width();
  if (!picks_one_class(trial.task->features(), trial.task->train()))
    return "figures show classes of single points, which these features do not predict";
  if (width != 2 || kernel == Kernel::Kind::precomputed)
    return fmt::format("figures need data with two features, and this has {}", width);
  if (spec.kind == "hyperplanes" && kernel != Kernel::Kind::linear) return "hyperplanes need a linear model";
  if (spec.kind == "hyperplanes" && trial.options.learner->machines == Learner::Machines::for_pairs)
    return "hyperplanes need a score for each class";
  if (spec.kind == "decision-values" && trial.task->features().fitted().labels.size() != 2)
    return "decision values need two classes";
  if (spec.kind == "kernel-profile" && trial.options.kernel != "rbf")
    return "a profile needs a kernel of the distance alone: rbf";
  if ((spec.kind == "implicit-space" || spec.rings) && kernel == Kernel::Kind::linear && spec.variants.size() == 1) {
    return "a linear model keeps no support vectors; use a kernel";
  }
  return spec.kind == "implicit-space" && kernel == Kernel::Kind::linear ? "an implicit space needs a kernel" : "";
}

}  // namespace

std::vector<FigureSpec> figure_specs(const Experiment& experiment, const Plan& plan) {
  std::vector<FigureSpec> specs;
  for (const NamedSection& section : experiment.figures) {
    if (!is_plain_name(section.name))
      refuse("{}: a figure's name names its files: use letters, digits, - and _", section.origin);
    const Reader keys(section);
    FigureSpec& spec = specs.emplace_back(FigureSpec{section.name,
                                                     keys.text("kind"),
                                                     keys.text("title"),
                                                     keys.text("x_label"),
                                                     keys.text("y_label"),
                                                     {},
                                                     keys.numbers("range", 4),
                                                     keys.numbers("query", 2),
                                                     keys.numbers("pair", 4),
                                                     keys.numbers("centre", 2),
                                                     keys.number("step"),
                                                     keys.number("limit"),
                                                     keys.number("distance"),
                                                     keys.text("rings") == "yes"});
    if (spec.kind.empty())
      refuse("{}: the figure needs a kind: {}", section.origin, join(words(figure_keys[0].choices)));
    if (!spec.range.empty() && (spec.range[0] >= spec.range[1] || spec.range[2] >= spec.range[3])) {
      refuse("{}: range is x from, x to, y from, y to, each rising", keys.find("range")->origin);
    }
    if (const Assignment* const listed = keys.find("variants")) {
      for (const std::string& variant : listed->values) {
        if (std::ranges::count(experiment.variants, variant, &NamedSection::name) == 0)
          refuse("{}: there is no [variant {}]", listed->origin, variant);
        const bool is_skipped = std::ranges::count(plan.sweep.variants, variant) == 0;
        if (!is_skipped) spec.variants.push_back(variant);
      }
    } else {
      std::ranges::unique_copy(plan.sweep.variants, std::back_inserter(spec.variants));
    }
    for (std::size_t i = 0; i < plan.trials.size(); ++i) {
      if (std::ranges::count(spec.variants, plan.sweep.variants[i]) == 0) continue;
      if (const std::string cause = obstacle(spec, plan.trials[i]); !cause.empty())
        refuse("{}: {}", section.origin, cause);
    }
  }
  std::erase_if(specs, [](const FigureSpec& spec) { return spec.variants.empty(); });
  return specs;
}

}  // namespace ssvm
