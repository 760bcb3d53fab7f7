#include "model/training.hpp"

#include <algorithm>
#include <ssvm/labels.hpp>

#include "model/data_kind.hpp"
#include "model/evaluate.hpp"
#include "model/kernel_choice.hpp"
#include "model/machines/binary_machines.hpp"
#include "model/machines/class_machines.hpp"
#include "model/precomputed.hpp"
#include "model/resolve.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

template <class T, class Make>
const T& once(std::map<std::string, T>& made, const std::string& identity, const Make& make) {
  const auto found = made.find(identity);
  return found != made.end() ? found->second : made.emplace(identity, make()).first->second;
}

/// A loss's `epsilon` is a distance between targets, so its default is taken in their unit.
PluginRecord in_unit_of_targets(const Plugin& loss, PluginRecord given, const Task& task) {
  const std::optional<double> unit = task.unit_of_targets();
  if (!unit || given.find("epsilon") != nullptr) return given;
  for (const ssvm_option& option : loss.declared_options()) {
    if (option.name != std::string_view("epsilon") || option.fallback == nullptr) continue;
    if (const auto usual = to_number(option.fallback))
      given.options.push_back({option.name, fmt::format("{}", *usual * *unit)});
  }
  return given;
}

void settle_options_of_parts(Training& training) {
  const FitOptions& settled = training.options;
  FitOptions& parts = training.options_of_parts;
  parts.features = settled.features;
  parts.oracle = settled.oracle;
  parts.solver = settled.solver;
  parts.relaxation = settled.relaxation;
  parts.scale = settled.scale;
  parts.kernel_terms = settled.kernel_terms;
  parts.kernel_function = settled.kernel_function;
  parts.folds = 0;
}

}  // namespace

bool is_automatic(const PluginRecord& plugin) { return lower_case(plugin.name) == "auto"; }

std::vector<std::pair<const Plugin*, PluginRecord>> Training::plugins() const {
  std::vector<std::pair<const Plugin*, PluginRecord>> all;
  for (const Instance* instance : {&task->features(), loss.get(), oracle.get()})
    all.emplace_back(&instance->plugin(), instance->record());
  for (const PluginRecord& term : options.kernel_terms) all.emplace_back(registry->find("kernel", term.name), term);
  return all;
}

void Training::require_definite_kernel() const {
  if (!options.is_svm() || *is_kernel_tested) return;
  require_definite(options.kernel_function, task->train().inputs().input.rows);
  *is_kernel_tested = true;
}

void Training::tabulate_kernel(const Cancellation& cancellation) const {
  tabulate(options.kernel_function, task->train().inputs().input.rows, options.space().cache_bytes, cancellation);
}

Fit Training::fit(const Control& control) const {
  tabulate_kernel(control.cancellation);
  const Examples& examples = task->train();
  auto [weights, summary, input_scores] = has_several_machines(options, task->features())
                                              ? train_class_machines(*this, control)
                                              : train(problem(examples), examples.data().all(), options, control);
  return {model_of(std::move(weights)), std::move(summary), std::move(input_scores)};
}

Model Training::model_of(Weights weights) const {
  const Layout& layout = task->features().layout();
  return {.encoding = task->encoding(),
          .features = options.features,
          .loss = options.loss,
          .oracle = options.oracle,
          .kernel_terms = options.kernel_terms,
          .fitted = task->features().fitted(),
          .block_names = {layout.input.name, layout.edge.name, layout.constant.name},
          .weights = std::move(weights),
          .neighbours = options.learner->lets_neighbours_vote ? options.count : 0,
          .has_marginals = options.has_objective() && options.learner->surrogate->is_likelihood};
}

std::string Training::traced_metric() const {
  return lower_case(options.select.value_or(metric_kinds(task->features(), task->train()).front().name));
}

Dataset Training::data_of(const Subset& examples) const {
  const Examples& whole = task->train();
  Dataset part = only(whole.data(), examples);
  if (options.is_precomputed()) part.rows = kernel_rows_of(whole.inputs().input, examples);
  if (options.kernel_function.needs_same_columns()) part.rows = part.rows.aligned_to(whole.data().rows.ids());
  return part;
}

Training Training::on_only(const Subset& examples) const {
  return Preparer(*registry, {{"train", std::make_shared<Dataset>(data_of(examples))}}, this).prepare(options_of_parts);
}

Training Preparer::prepare(const FitOptions& options, const Configure& configure) {
  Training training{&registry_, options, options};
  std::string identity;
  add_task(training, configure, identity);
  if (whole_ != nullptr) training.options.class_weight.keep_only(training.task->features().fitted().labels);
  resolve(training.options, *training.task, registry_, configure);
  const std::string kernel = identity + training.options.kernel_function.identity;
  auto& terms = training.options.kernel_function.terms;
  terms = once(kernel_terms_, kernel, [&] { return terms; });  // and with them their tables of values
  training.is_kernel_tested = once(tested_kernels_, kernel, [] { return std::make_shared<std::atomic<bool>>(false); });
  // A part of a valid kernel matrix is valid.
  if (options.is_precomputed() && whole_ == nullptr && !checked_kernels_.contains(identity)) {
    require_kernel_matrices(*training.task);
    checked_kernels_.insert(identity);
  }
  add_loss(training, configure, identity);
  require_weighable_loss(training.options, *training.task, training.loss->plugin());
  const Task& task = *training.task;
  if (has_several_machines(training.options, task.features())) {
    require_solver_for_machines(training.options, registry_);
  } else {
    resolve_solver(training.options, {training.options, task.features(), training.loss->plugin(), task.train(),
                                      training.options.rescaling, !is_automatic(options.oracle)});
  }
  add_oracle(training, configure, identity);
  require_narrowing_to_hold(training.options, training.problem(training.task->train()));
  resolve_relaxation(training.options, *training.task, training.loss->plugin(), training.oracle->plugin(),
                     !is_automatic(options.oracle));
  settle_options_of_parts(training);
  return training;
}

Training Preparer::prepare(const FitOptions& options) {
  return prepare(options, [&](const Plugin& plugin) {
    if (plugin.features != nullptr) return options.features;
    if (plugin.loss != nullptr) return options.loss;
    return plugin.oracle != nullptr ? options.oracle : PluginRecord();
  });
}

const Plugin& Preparer::find(const std::string& kind, const std::string& name) const {
  const Plugin* const plugin = registry_.find(kind, name);
  if (plugin == nullptr) reject({kind, "features"}, "{}", registry_.explain_missing(kind, name));
  return *plugin;
}

const Plugin& Preparer::usual_features(const Configure& configure) const {
  const unsigned kind = kind_of(*data_.at("train"));
  const Plugin& usual = registry_.suited_to(kind);
  if (kind != SSVM_TWO_CLASSES) return usual;
  // An option that only the features for many classes have, such as hidden states, asks for those.
  const Plugin& of_many = registry_.suited_to(SSVM_CLASSES);
  const auto is_lacking = [&](const OptionValue& option) { return !usual.declares(option.name); };
  return std::ranges::any_of(configure(of_many).options, is_lacking) ? of_many : usual;
}

void Preparer::add_task(Training& training, const Configure& configure, std::string& identity) {
  FitOptions& options = training.options;
  const Plugin& plugin =
      is_automatic(options.features) ? usual_features(configure) : find("features", options.features.name);
  PluginRecord given = configure(plugin);
  std::map<std::string, std::string> implied = data_.at("train")->implied_options;
  if (const Plugin* const loss = registry_.find("loss", options.loss.name);
      loss != nullptr && loss->loss_table.implies != nullptr) {
    const std::vector<std::string> option = split(loss->loss_table.implies, '=');
    implied[option.front()] = option.back();
  }
  for (const auto& [name, text] : implied) {
    if (plugin.declares(name) && given.find(name) == nullptr) given.options.push_back({name, text});
  }
  options.features = completed(plugin, given, {});
  if (options.min_count > 1 && options.is_precomputed())
    reject({"min_count", "kernel"}, "`min_count` leaves out features, and a precomputed kernel has none");
  if (data_.at("train")->holds_text && (options.min_count > 1 || options.scale.value_or(Scale::none) != Scale::none))
    reject({"scale", "min_count"},
           "strings go to the kernel as they are, so they take neither `scale` nor `min_count`");
  const bool is_usually_scaled =
      data_.at("train")->is_usually_scaled && !options.is_precomputed() && !needs_nonnegative_rows(options, registry_);
  const Scale scale = options.scale.value_or(is_usually_scaled ? Scale::standard : Scale::none);
  options.scale = scale;
  identity += fmt::format("{} {} {} {}\n", options.features.identity(), static_cast<int>(scale),
                          options.min_count.value_or(0), options.sublinear_tf.value_or(false));
  // A part that shows only one class could not be trained apart at all, so it borrows the list of labels.
  const FittedState* const fallback = whole_ != nullptr ? &whole_->task->features().fitted() : nullptr;
  try {
    training.task =
        once(tasks_, identity, [&] { return std::make_shared<const Task>(data_, plugin, options, fallback); });
  } catch (const PluginError& error) {
    reject({"features"}, "{}", error.what());
  }
}

void Preparer::add_loss(Training& training, const Configure& configure, std::string& identity) {
  const Instance& features = training.task->features();
  PluginRecord& record = training.options.loss;
  const Plugin& plugin = find("loss", is_automatic(record) ? features.features().usual_loss : record.name);
  const std::vector<std::string> culprits{"loss", "features"};
  blaming(culprits, [&] { require_fit(registry_, features, plugin); });
  const PluginRecord given = configure(plugin);
  training.options_of_parts.loss = {plugin.name, {}, given.options};
  record = completed(plugin, in_unit_of_targets(plugin, given, *training.task), features.record());
  identity += record.identity() + '\n';
  const auto open = [&] { return std::make_shared<const Instance>(plugin, record, features.fitted()); };
  training.loss = once(instances_, identity, [&] { return blaming(culprits, open); });
  if (training.options.rescaling == SSVM_SLACK && plugin.loss_table.is_signed != 0) {
    reject({"rescaling"}, "{} has no slack rescaling: its constraints have no margin to scale", plugin.title());
  }
}

void Preparer::add_oracle(Training& training, const Configure& configure, std::string& identity) {
  const Instance& features = training.task->features();
  const Plugin& loss = training.loss->plugin();
  const ssvm_rescaling rescaling = training.options.rescaling;
  ExampleSets examples{&training.task->train()};
  for (const auto& [split, held_out] : training.task->splits()) {
    if (split != "train") examples.push_back(held_out.get());
  }
  const bool needs_marginals = training.options.minimises(Surrogate::Form::smooth);
  identity += fmt::format("{} {}\n", static_cast<int>(rescaling), needs_marginals);

  const std::vector<std::string> culprits{"oracle", "loss", "rescaling", "features"};
  PluginRecord& record = training.options.oracle;
  const bool is_chosen = is_automatic(record);
  const auto choose = [&] { return &choose_oracle(registry_, features, loss, examples, rescaling, needs_marginals); };
  const Plugin& plugin = is_chosen ? *once(oracle_choices_, identity, [&] { return blaming(culprits, choose); })
                                   : find("oracle", record.name);
  if (needs_marginals && plugin.oracle_table.marginals == nullptr)
    reject({"oracle", "learner"}, "{} needs marginals, which {} does not give",
           training.options.learner->surrogate->title, plugin.title());
  record = completed(plugin, configure(plugin), features.record());
  identity += record.identity();
  blaming(culprits, [&] {
    training.oracle =
        once(instances_, identity, [&] { return std::make_shared<const Instance>(plugin, record, features.fitted()); });
    training.method = once(methods_, identity, [&] {
      return require_fit(registry_, features, loss, *training.oracle, examples, rescaling);
    });
  });

  if (has_several_machines(training.options, features) &&
      loss.name != std::string_view(features.features().usual_loss)) {
    training.caveat =
        fmt::format("machines for pairs or single classes do not train on {}, which is only measured", loss.title());
  } else if (training.options.is_joint_svm() && rescaling == SSVM_MARGIN && !training.options.class_weight.empty() &&
             !features.has(SSVM_OWN_COLUMNS) && weighs_labels(features.fitted(), training.task->train())) {
    training.caveat =
        "with pairs, `class_weight` only widens a label's margin, which may change little; `rescaling` = slack raises "
        "its cost";
  } else if (is_chosen && plugin.oracle_table.guarantee != SSVM_EXACT) {
    training.caveat = fmt::format(
        "no oracle is always exact on these examples, so `oracle` = {}, which may be approximate", plugin.name);
  } else if (training.method.kind == Method::Kind::hull) {
    training.caveat = fmt::format("{} has no exact slack search for {}; the gap stays true, but may not close",
                                  plugin.title(), loss.title());
  }
}

}  // namespace ssvm
