#include "python/networks/problems.hpp"

#include "model/plugin_options.hpp"
#include "support/error.hpp"

namespace ssvm::python {
namespace {

constexpr std::array table_options{Option{"structure", SSVM_TEXT, nullptr, ""},
                                   Option{"states", SSVM_INTEGER, nullptr, ""}};

/// Features whose score tables are the caller's own, so that a gradient by the tables is the caller's too.
struct TableFeatures {
  static constexpr About about{.name = "tables", .options = table_options};

  static Fitted fit(const Options& /*options*/, std::span<const Example> /*examples*/) { return {}; }

  explicit TableFeatures(const Setup& setup)
      : structure(setup.options.text("structure")), states(static_cast<std::size_t>(setup.options.number("states"))) {}

  Layout layout() const {
    return {.structure = structure.c_str(), .input = {"unary", states}, .edge = {"pairs", states * states}};
  }
  Shape shape(const Example& x) const { return {x.lines, states, x.edge_count, x.edges}; }

  static void truth(const Case& task, Output y) { std::copy_n(task.example.targets, y.size(), y.begin()); }

  void terms(const Case& task, ConstOutput y, Terms psi) const {
    for (std::size_t part = 0; part < y.size(); ++part) psi.input(part, y[part]);
    for (std::size_t e = 0; e < task.edge_count; ++e) psi.edge(e, y[task.edge(e).from] * states + y[task.edge(e).to]);
  }

  std::string structure;
  std::size_t states;
};

/// A loss whose costs are an example's rows.
struct RowCosts {
  static constexpr About about{.name = "given-costs"};

  static void per_part(const Case& task, std::size_t part, std::span<double> costs) {
    std::copy_n(row_of(task, part), costs.size(), costs.begin());
  }

  static double value(const Case& task, ConstOutput y) {
    double sum = 0;
    for (std::size_t part = 0; part < y.size(); ++part) sum += row_of(task, part)[y[part]];
    return sum;
  }

  static const double* row_of(const Case& task, std::size_t part) {
    return task.example.rows.value + task.example.rows.start[part];
  }
};

using Group = std::vector<const GivenExample*>;

/// A problem has one number of states. Unknown labels rule out some searches, which the other examples are spared.
std::vector<Group> groups_in(const Batch& batch) {
  std::map<std::pair<std::size_t, bool>, Group> by_kind;
  for (const GivenExample& example : batch.examples) {
    const std::size_t known = example.known_parts();
    if (example.truth.empty() ? example.positions.empty() : known == 0) continue;
    by_kind[{example.states, known < example.truth.size()}].push_back(&example);
  }
  std::vector<Group> groups;
  groups.reserve(by_kind.size());
  for (auto& [kind, group] : by_kind) groups.push_back(std::move(group));
  return groups;
}

/// A row for each part of each example.
std::vector<double> costs_by_part(const Group& group, const Slice<double>& costs) {
  std::vector<double> rows;
  if (!costs) return rows;
  const std::size_t states = group[0]->states;
  if (costs.shape[0] != states)
    refuse("example {}: it has {} states, and there are costs for {}", group[0]->number, states, costs.shape[0]);
  for (const GivenExample* example : group) {
    for (const std::int32_t state : example->truth) {
      rows.resize(rows.size() + states);
      if (state != SSVM_UNKNOWN) std::copy_n(costs.data + state * states, states, &rows[rows.size() - states]);
    }
  }
  return rows;
}

std::shared_ptr<const Dataset> dataset_of(const Group& group, std::span<const double> costs) {
  Dataset data{.source = "the scores", .is_file = false, .labelled = !group[0]->truth.empty(), .edge_start = {0}};
  std::size_t longest = 0;
  for (const GivenExample* example : group) {
    data.example_numbers.push_back(example->number);
    data.example_start.push_back(data.example_start.back() + example->positions.size());
    data.targets.insert(data.targets.end(), example->truth.begin(), example->truth.end());
    data.edges.insert(data.edges.end(), example->edges.begin(), example->edges.end());
    data.edge_start.push_back(data.edges.size());
    longest = std::max(longest, example->positions.size());
  }
  data.labels.assign(data.example_start.back(), "");
  data.rows = costs.empty() ? Rows::empty(data.lines()) : Rows::dense(costs, group[0]->states).for_runs_of(longest);
  data.edge_rows = Rows::empty(data.edges.size());
  return std::make_shared<const Dataset>(std::move(data));
}

const Plugin& plugin_named(const Registry& registry, const char* kind, const std::string& name) {
  const Plugin* const plugin = registry.find(kind, name);
  if (plugin == nullptr) refuse("{}", registry.explain_missing(kind, name));
  return *plugin;
}

Instance with_defaults(const Plugin& plugin) { return {plugin, completed(plugin, {}, {}), {}}; }

/// The plugins, opened for one group.
class GroupProblem {
 public:
  GroupProblem(const Registry& registry, const std::string& structure, const Group& group, const Request& request)
      : costs_(costs_by_part(group, request.costs)),
        features_(plugin_named(registry, "features", TableFeatures::about.name),
                  {.options = {{"structure", structure}, {"states", std::to_string(group[0]->states)}}}, {}),
        examples_(features_, dataset_of(group, costs_)),
        loss_(with_defaults(fitting_loss(registry, request))),
        oracle_(with_defaults(fitting_oracle(registry, request))),
        method_(require_fit(registry, features_, loss_.plugin(), oracle_, {&examples_}, request.rescaling)) {}

  Problem problem(const Cancellation& cancellation) const {
    return {features_, loss_, oracle_, examples_, method_, cancellation};
  }

 private:
  const Plugin& fitting_loss(const Registry& registry, const Request& request) const {
    const Plugin& loss = plugin_named(registry, "loss", request.costs ? RowCosts::about.name : request.loss);
    require_fit(registry, features_, loss);
    if (loss.loss_table.is_signed != 0) refuse("{} is for regression", loss.title());
    const bool has_single_parts = examples_.data().lines() == examples_.size();
    if (request.needs_marginals && loss.loss_table.per_part == nullptr && !has_single_parts)
      refuse("softmax-margin needs a loss that is a sum over parts, such as hamming, which {} is not", loss.title());
    return loss;
  }

  const Plugin& fitting_oracle(const Registry& registry, const Request& request) const {
    if (request.oracle == "auto") {
      return choose_oracle(registry, features_, loss_.plugin(), {&examples_}, request.rescaling,
                           request.needs_marginals);
    }
    const Plugin& oracle = plugin_named(registry, "oracle", request.oracle);
    if (request.needs_marginals && oracle.oracle_table.marginals == nullptr)
      refuse("{} has no method marginals, and an argmax alone cannot sum over the outputs", oracle.title());
    return oracle;
  }

  std::vector<double> costs_;
  Instance features_;
  Examples examples_;
  Instance loss_, oracle_;
  Method method_;
};

/// How many examples are worth waking a thread for.
std::size_t grain_of(const Batch& batch, const Request& request) {
  constexpr double least_work = 3e5;
  constexpr double searches_under_slack = 10;
  if (batch.structure != "chain") return 1;
  double work = 1;
  for (const GivenExample& example : batch.examples)
    work += static_cast<double>(example.positions.size() * example.states * example.states);
  if (request.rescaling == SSVM_SLACK) work *= searches_under_slack;
  return 1 + static_cast<std::size_t>(static_cast<double>(batch.examples.size()) * least_work / work);
}

void search_range(const Problem& problem, const Group& group, const TagScheme* scheme, const MakeSearch& make_search,
                  std::size_t begin, std::size_t end) {
  const std::unique_ptr<ExampleSearch> search = make_search(problem);
  ScoreTables tables;
  for (std::size_t place = begin; place < end; ++place) {
    tables.load(*group[place], scheme);
    try {
      search->run(*group[place], place, tables);
    } catch (const std::overflow_error&) {
      refuse("example {}: the scores forbid every output, or their sum overflows", group[place]->number);
    }
  }
}

}  // namespace

void search_batch(Plugins& plugins, const Batch& batch, const Request& request, const MakeSearch& make_search) {
  plugins.add(nullptr, {features<TableFeatures>()});
  if (request.costs) plugins.add(nullptr, {loss<RowCosts>()});
  const Cancellation cancellation = plugins.cancellation();
  const std::vector<Group> groups = groups_in(batch);
  const std::size_t grain = grain_of(batch, request);
  const bool is_serial = request.threads == 1 || batch.examples.size() <= grain;
  const auto for_ranges = [&](std::size_t count, std::size_t wanted_grain, const auto& body) {
    parallel_ranges(count, is_serial ? count : wanted_grain, body);
  };
  const auto search_group = [&](const Group& group) {
    const GroupProblem opened(plugins.registry(), batch.structure, group, request);
    const Problem problem = opened.problem(cancellation);
    for_ranges(group.size(), grain, [&](std::size_t begin, std::size_t end) {
      search_range(problem, group, batch.scheme, make_search, begin, end);
    });
  };
  // Serial work needs no limit on the threads, and setting one takes longer than a small batch.
  plugins.run(is_serial ? 0 : request.threads, [&] {
    for_ranges(groups.size(), 1, [&](std::size_t begin, std::size_t end) {
      for (std::size_t g = begin; g < end; ++g) search_group(groups[g]);
    });
  });
}

}  // namespace ssvm::python
