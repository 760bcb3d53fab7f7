#include "model/kernel_choice.hpp"

#include <cmath>
#include <set>
#include <ssvm/labels.hpp>

#include "host/kernel_plugins.hpp"
#include "scoring/kernels/definiteness.hpp"

namespace ssvm {
namespace {

void set_option(PluginRecord& record, std::string_view name, double value) {
  const auto option = std::ranges::find(record.options, name, &OptionValue::name);
  if (option != record.options.end()) option->text = fmt::format("{}", value);
}

double default_gamma(const Plugin& plugin, PluginRecord record, const FitOptions& options, const Task& task) {
  if (options.default_gamma) return task.default_gamma(*options.default_gamma);
  if (const std::optional<double> own = to_number(record.find("gamma")->text)) return *own;
  if (plugin.kernel_table.distance == nullptr) return task.default_gamma(GammaRule::sum_of_variances);
  set_option(record, "gamma", 1);
  const double distance = mean_distance(Instance(plugin, record, {}), task.train().inputs().input.rows);
  return distance > 0 ? 1 / distance : 1;
}

void choose_terms(FitOptions& options, const std::vector<std::string>& names, const Task& task,
                  const Registry& registry, const Configure& configure) {
  std::set<double> gammas;
  for (const std::string& name : names) {
    const Plugin* const plugin = registry.find("kernel", name);
    if (plugin == nullptr) reject({"kernel"}, "{}", registry.explain_missing("kernel", name));
    std::optional<double> gamma = options.gamma;
    if (options.bandwidth && names.size() == 1 && plugin->name == std::string_view("rbf")) {
      if (gamma) reject({"bandwidth"}, "give `gamma` or `bandwidth`, not both");
      gamma = 0.5 / std::pow(*options.bandwidth, 2);
    }
    PluginRecord record = completed(*plugin, configure(*plugin), {});
    set_option(record, "coef0", options.coef0);
    set_option(record, "degree", options.degree);
    if (plugin->declares("gamma")) {
      const double chosen = gamma ? *gamma : default_gamma(*plugin, record, options, task);
      set_option(record, "gamma", chosen);
      gammas.insert(chosen);
    }
    options.kernel_terms.push_back(std::move(record));
  }
  options.gamma = gammas.size() == 1 ? std::optional(*gammas.begin()) : std::nullopt;
  options.kernel_function = open_kernel(registry, options.kernel_terms);
}

void require_fitting_input(const FitOptions& options, const Task& task) {
  const bool holds_text = task.train().data().holds_text;
  const auto& terms = options.kernel_function.terms;
  if (holds_text && (terms.empty() || !std::ranges::all_of(terms, &KernelTerm::takes_text)))
    reject({"kernel"}, "data.text gives strings, which `kernel` = {} does not take; try subsequence",
           options.kernel.value_or(""));
  if (const auto term = std::ranges::find(terms, true, &KernelTerm::takes_text); !holds_text && term != terms.end())
    reject({"kernel"}, "{} takes strings; name a table's column of them in data.text", (*term)->title);
  if (holds_text && task.features().features().rows != nullptr)
    reject({"features"}, "{} makes its own rows, so data.text cannot reach the kernel",
           task.features().plugin().title());
}

}  // namespace

bool needs_nonnegative_rows(const FitOptions& options, const Registry& registry) {
  return std::ranges::any_of(kernel_terms_in(options.kernel.value_or("linear")), [&](const std::string& name) {
    const Plugin* const plugin = registry.find("kernel", name);
    return plugin != nullptr && plugin->kernel_table.needs_nonnegative != 0;
  });
}

void resolve_kernel(FitOptions& options, const Task& task, const Registry& registry, const Configure& configure,
                    const char* usual) {
  const std::string name = options.kernel.value_or(task.train().data().holds_text ? "subsequence" : usual);
  const std::vector<std::string> terms = kernel_terms_in(name);
  if (terms.empty()) {
    options.kernel = lower_case(name);
    options.kernel_function = {options.is_precomputed() ? Kernel::Kind::precomputed : Kernel::Kind::linear};
    options.gamma.reset();
  } else {
    // A fold has been given the kernel of the whole.
    if (options.kernel_terms.empty())
      blaming({"bandwidth", "kernel"}, [&] { choose_terms(options, terms, task, registry, configure); });
    options.kernel = name_of_sum(options.kernel_terms);
  }
  require_fitting_input(options, task);
  if (!options.is_linear() && task.features().layout().input.columns == 0) {
    reject({"kernel"}, "{} has no input rows for a kernel to act on", task.features().plugin().title());
  }
  if (options.is_precomputed() && options.scale != Scale::none) {
    reject({"scale", "kernel"}, "scaling would spoil a precomputed kernel; set `scale` = none");
  }
  require_signs(options.kernel_function, task.train());
  for (const auto& [split, examples] : task.splits()) {
    if (split != "train") require_signs_of_held_out(options.kernel_function, task.encoding(), *examples);
  }
}

void require_signs_of_held_out(const Kernel& kernel, const Encoding& encoding, const Examples& examples) {
  const bool is_shifted = std::ranges::any_of(encoding.scaling.shift, [](double shift) { return shift != 0; });
  if (!is_shifted) require_signs(kernel, examples);
}

void require_definite(const Kernel& kernel, const Rows& rows) {
  // The test takes time cubic in the rows: a second or two for so many.
  constexpr std::size_t most_rows = 3000;
  if (kernel.is_proven()) return;
  Random random(0);
  const SampledKernel sample(kernel, rows, most_rows, random);
  std::optional<std::string> fault = sample.asymmetry();
  if (!fault) fault = sample.indefiniteness();
  const auto term = std::ranges::find(kernel.terms, false, &KernelTerm::is_proven);
  if (fault) fail("{}: {}, which would void the proof", (*term)->title, *fault);
}

}  // namespace ssvm
