// Searches in tables of scores that the caller has made, as a network does.
#include "model/training.hpp"
#include "python/plugins.hpp"
#include "search/search.hpp"

namespace ssvm::python {
namespace {

constexpr std::array options{Option{"structure", SSVM_TEXT, nullptr, ""}, Option{"states", SSVM_INTEGER, nullptr, ""}};

/// Features whose score tables are the caller's own, so that a constraint's terms are the subgradient.
struct Tables {
  static constexpr About about{.name = "tables", .options = options};

  static Fitted fit(const Options& /*options*/, std::span<const Example> /*examples*/) { return {}; }

  explicit Tables(const Setup& setup)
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

/// A loss whose costs are the examples' rows.
struct GivenCosts {
  static constexpr About about{.name = "given-costs"};

  static void per_part(const Case& task, std::size_t part, std::span<double> costs) {
    const ssvm_rows& rows = task.example.rows;
    std::ranges::fill(costs, 0);
    for (std::size_t k = rows.start[part]; k < rows.start[part + 1]; ++k) costs[rows.column[k]] = rows.value[k];
  }

  static double value(const Case& task, ConstOutput y) {
    std::vector<double> costs(task.states);
    double sum = 0;
    for (std::size_t part = 0; part < y.size(); ++part) {
      per_part(task, part, costs);
      sum += costs[y[part]];
    }
    return sum;
  }
};

/// One example's table, and what is added to its gradient. Edges may all share one row.
struct GivenTable {
  GivenTable(const Array<double>& array, std::size_t width)
      : values(span_of(array)),
        columns(width),
        gradient(new_array<double>(std::vector<std::size_t>(array.shape(), array.shape() + array.ndim()))),
        sums(gradient.mutable_data()) {
    std::fill_n(sums, values.size(), 0);
  }

  std::size_t rows() const { return values.size() / columns; }

  /// With room for vector code to read past the last row.
  ssvm_table padded_into(Vector& buffer) const {
    const std::size_t stride = padded(columns);
    buffer.assign(rows() * stride + SSVM_LANES, 0);
    for (std::size_t r = 0; r < rows(); ++r)
      std::ranges::copy(values.subspan(r * columns, columns), &buffer[r * stride]);
    return {buffer.data(), stride};
  }

  std::span<const double> values;
  std::size_t columns;
  Array<double> gradient;
  double* sums;
};

struct GivenExample {
  /// `completed` gets the best output that agrees with a truth that has unknown states.
  void search(Search& search, std::size_t example, bool has_truth, States& completed) {
    Vector unary_buffer;
    Vector pair_buffer;
    ssvm_scores scores{{unary.padded_into(unary_buffer), pairs.padded_into(pair_buffer)}};
    const bool shares_pairs = pairs.rows() == 1;
    if (shares_pairs) scores.block[SSVM_EDGE].stride = 0;
    ScoredExample& scored = search.example();
    scored.load(example, scores);
    if (!has_truth) {
      if (!search.best_if_any()) refuse("{}: the scores forbid every output", scored.where());
      output = search.output();
      const ssvm_guarantee guarantee = scored.problem().oracle.oracle().guarantee;
      if (guarantee != SSVM_EXACT)
        note_shortfall(scored.score(output), guarantee == SSVM_BOUNDED ? search.oracle().latest_bound() : HUGE_VAL);
      return;
    }
    if (scored.is_latent()) {
      completed = best_agreeing(search);
      scored.load(example, scores);
    }
    if (scored.score(scored.task().truth) == forbidden) refuse("{}: the scores forbid the truth", scored.where());
    const Separation found = search.most_violated({}, 0, 0);
    note_shortfall(found.violation, found.bound);
    if (!found.is_new) return;
    value = found.violation;
    Constraint constraint;
    search.constraint(found, constraint);
    for (std::size_t i = 0; const Entry entry : constraint.entries) {
      const GivenTable& block = entry.block() == SSVM_INPUT ? unary : pairs;
      const std::size_t row = entry.block() == SSVM_EDGE && shares_pairs ? 0 : entry.row();
      block.sums[row * block.columns + entry.column()] -= constraint.coefficients[i];
      ++i;
    }
  }

  static States best_agreeing(Search& search) {
    const ConstOutput truth = Case(search.example().seen()).truth;
    std::vector<Restriction> known;
    for (std::size_t part = 0; part < truth.size(); ++part) {
      if (truth[part] != SSVM_UNKNOWN) known.push_back({part, truth[part], true});
    }
    if (!search.best_if_any(known)) refuse("{}: the scores forbid the truth", search.example().where());
    return search.output();
  }

  void note_shortfall(double found, double bound) {
    constexpr double rounding = 1e-9;
    if (bound - found > rounding * (1 + std::abs(found))) shortfall = bound - found;
  }

  GivenTable unary, pairs;
  double value = 0;
  double shortfall = 0;  // by which the true maximum may be higher
  States output = {};
};

/// For each example, its hinge loss and the two subgradients; or with no truth, its best output. Each comes with its
/// shortfall.
py::list search_tables(Plugins& plugins, const Data& data, const std::vector<Array<double>>& unary,
                       const std::vector<Array<double>>& pairs, const std::map<std::string, std::string>& names,
                       bool has_truth, std::size_t threads) {
  const auto states = static_cast<std::size_t>(unary.at(0).shape(1));
  std::vector<GivenExample> cases;
  cases.reserve(unary.size());
  for (std::size_t e = 0; e < unary.size(); ++e) cases.push_back({{unary[e], states}, {pairs.at(e), states * states}});
  plugins.add(nullptr, {features<Tables>()});
  plugins.add(nullptr, {loss<GivenCosts>()});
  FitOptions wanted;
  wanted.features = {
      Tables::about.name, "", {{"structure", names.at("structure")}, {"states", std::to_string(states)}}};
  wanted.loss.name = names.at("loss");
  wanted.oracle.name = names.at("oracle");
  wanted.rescaling = names.at("rescaling") == "slack" ? SSVM_SLACK : SSVM_MARGIN;

  const Cancellation cancellation = plugins.cancellation();
  plugins.run(threads, [&] {
    const Training training = Preparer(plugins.registry(), {{"train", data.examples}}).prepare(wanted);
    Problem problem = training.problem(training.task->train(), cancellation);
    std::vector<States> completed(cases.size());
    problem.completed = &completed;
    parallel_ranges(cases.size(), 4, [&](std::size_t begin, std::size_t end) {
      Search search(problem);
      for (std::size_t e = begin; e < end; ++e) cases[e].search(search, e, has_truth, completed[e]);
    });
  });
  py::list results;
  for (const GivenExample& own : cases) {
    const py::object answer = has_truth ? py::object(py::make_tuple(own.value, own.unary.gradient, own.pairs.gradient))
                                        : array_of(own.output);
    results.append(py::make_tuple(answer, own.shortfall));
  }
  return results;
}

}  // namespace

void define_tables(py::module_& module) {
  module.def("search_tables", search_tables);
  module.attr("UNKNOWN_STATE") = static_cast<int>(SSVM_UNKNOWN);
}

}  // namespace ssvm::python
