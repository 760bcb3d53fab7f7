// The losses, marginals and best outputs of scores that a network has made.
#include "learners/objective/smooth_cost.hpp"
#include "python/networks/problems.hpp"
#include "search/alternatives.hpp"
#include "search/likelihood.hpp"
#include "support/error.hpp"

namespace ssvm::python {
namespace {

/// By how much the true maximum may be higher than the one that was found.
double shortfall_of(double found, double bound) {
  constexpr double rounding = 1e-9;
  return bound - found > rounding * (1 + std::abs(found)) ? bound - found : 0;
}

/// Each example's loss and its gradients.
struct Losses {
  explicit Losses(const Batch& batch)
      : arrays(batch.tables.zeros()), values(batch.examples.size()), shortfalls(batch.examples.size()) {
    const BatchTables tables(arrays);
    for (const GivenExample& example : batch.examples) {
      gradients.push_back(tables[example.number]);
      known_parts.push_back(static_cast<double>(example.known_parts()));
    }
  }

  py::tuple for_python() const {
    return py::make_tuple(array_of(values), arrays, array_of(known_parts), array_of(shortfalls));
  }

  py::tuple arrays;
  std::vector<GivenTables> gradients;  // in those
  std::vector<double> values, known_parts, shortfalls;
};

[[noreturn]] void refuse_truth(const ScoredExample& example) {
  const bool is_projective = example.problem().features.layout().structure == std::string_view("projective-tree");
  const char* const other_cause = example.problem().declares_outputs() ? ", or the oracle does not allow it"
                                  : is_projective                      ? ", or its arcs cross"
                                                                       : "";
  refuse("{}: the scores forbid the truth{}", example.where(), other_cause);
}

/// The best output that agrees with the known states.
const States& best_agreeing(Search& search) {
  const ConstOutput truth = Case(search.example().seen()).truth;
  std::vector<Restriction> known;
  for (std::size_t part = 0; part < truth.size(); ++part) {
    if (truth[part] != SSVM_UNKNOWN) known.push_back({part, truth[part], true});
  }
  if (!search.best_if_any(known)) refuse_truth(search.example());
  return search.output();
}

void require_allowed_truth(ScoredExample& example) {
  const ConstOutput truth = example.task().truth;
  if (!example.allows(truth) || example.score(truth) == forbidden) refuse_truth(example);
}

class HingeSearch final : public ExampleSearch {
 public:
  HingeSearch(const Problem& problem, Losses& losses)
      : problem_(problem), completed_(problem.examples.size()), search_(problem_), losses_(losses) {
    problem_.completed = &completed_;
  }

  void run(const GivenExample& example, std::size_t place, ScoreTables& tables) override {
    search_.load(place, tables.scores());
    if (search_.example().is_latent()) {
      completed_[place] = best_agreeing(search_);
      search_.load(place, tables.scores());
    }
    require_allowed_truth(search_.example());
    const Separation found = search_.most_violated({}, 0, 0);
    losses_.shortfalls[example.number] = shortfall_of(found.violation, found.bound);
    if (!found.is_new) return;
    losses_.values[example.number] = found.violation;
    search_.constraint(found, constraint_);
    const ssvm_scores& gradient = tables.zero_gradient();
    for (std::size_t i = 0; const Entry entry : constraint_.entries)
      Table(gradient.block[entry.block()])(entry.row(), entry.column()) -= constraint_.coefficients[i++];
    tables.write_gradient(losses_.gradients[example.number]);
  }

 private:
  Problem problem_;
  std::vector<States> completed_;
  Search search_;
  Losses& losses_;
  Constraint constraint_;
};

class LogLossSearch final : public ExampleSearch {
 public:
  LogLossSearch(const Problem& problem, bool adds_loss, bool searches_for_truth, Losses& losses)
      : search_(problem),
        cost_(log_loss_for(problem, adds_loss)),
        searches_for_truth_(searches_for_truth),
        losses_(losses) {}

  void run(const GivenExample& example, std::size_t place, ScoreTables& tables) override {
    search_.load(place, tables.scores());
    if (search_.example().is_latent() || searches_for_truth_) best_agreeing(search_);
    if (!search_.example().is_latent()) require_allowed_truth(search_.example());
    const SmoothCost::Gradient gradient{1, tables.zero_gradient()};
    losses_.values[example.number] = std::max(cost_->evaluate(place, tables.scores(), &gradient).found, 0.0);
    tables.write_gradient(losses_.gradients[example.number]);
  }

 private:
  Search search_;
  std::unique_ptr<SmoothCost> cost_;
  bool searches_for_truth_;
  Losses& losses_;
};

class MarginalSearch final : public ExampleSearch {
 public:
  MarginalSearch(const Problem& problem, const std::vector<Slice<double>>& marginals)
      : likelihood_(problem), marginals_(marginals) {}

  void run(const GivenExample& example, std::size_t place, ScoreTables& tables) override {
    likelihood_.load(place, tables.scores());
    tables.write_rows(likelihood_.marginals().unary, marginals_[example.number]);
  }

 private:
  Likelihood likelihood_;
  const std::vector<Slice<double>>& marginals_;
};

struct BestOutputs {
  std::vector<ScoredOutput> outputs{{{}, 0}};  // with no positions, the empty one
  double shortfall = 0;
};

class BestOutputSearch final : public ExampleSearch {
 public:
  BestOutputSearch(const Problem& problem, std::size_t wanted, std::vector<BestOutputs>& found)
      : search_(problem), wanted_(wanted), found_(found) {}

  void run(const GivenExample& example, std::size_t place, ScoreTables& tables) override {
    BestOutputs& own = found_[example.number];
    search_.load(place, tables.scores());
    if (!search_.best_if_any()) refuse("example {}: the scores forbid every output", example.number);
    const double score = search_.example().score(search_.output());
    const ssvm_guarantee guarantee = search_.example().problem().oracle.oracle().guarantee;
    if (guarantee != SSVM_EXACT)
      own.shortfall = shortfall_of(score, guarantee == SSVM_BOUNDED ? search_.oracle().latest_bound() : HUGE_VAL);
    own.outputs = {{search_.output(), score}};
    if (wanted_ > 1) own.outputs = best_outputs(search_, {}, wanted_);
    for (ScoredOutput& output : own.outputs) output.score += tables.offset();
  }

 private:
  Search search_;
  std::size_t wanted_;
  std::vector<BestOutputs>& found_;
};

/// `costs` is None, or an array of one table.
py::tuple hinge(Plugins& plugins, const Batch& batch, const std::string& oracle, std::size_t threads,
                const std::string& loss, const py::object& costs, bool is_slack) {
  const PerExample<double> table(costs);
  const Request request{oracle, threads, loss, table[0], is_slack ? SSVM_SLACK : SSVM_MARGIN};
  Losses losses(batch);
  search_batch(plugins, batch, request,
               [&](const Problem& problem) { return std::make_unique<HingeSearch>(problem, losses); });
  return losses.for_python();
}

py::tuple log_loss(Plugins& plugins, const Batch& batch, const std::string& oracle, std::size_t threads,
                   const std::string& loss, const py::object& costs, bool adds_loss) {
  const PerExample<double> table(costs);
  const Request request{oracle, threads, loss, table[0], SSVM_MARGIN, true};
  const bool searches_for_truth = batch.structure == "projective-tree" || oracle != "auto";
  Losses losses(batch);
  search_batch(plugins, batch, request, [&](const Problem& problem) {
    return std::make_unique<LogLossSearch>(problem, adds_loss, searches_for_truth, losses);
  });
  return losses.for_python();
}

py::object marginals(Plugins& plugins, const Batch& batch, const std::string& oracle, std::size_t threads) {
  py::object arrays = batch.tables.zeros_like_unary();
  const PerExample<double> tables(arrays);
  std::vector<Slice<double>> slices;
  slices.reserve(tables.size());
  for (std::size_t e = 0; e < tables.size(); ++e) slices.push_back(tables[e]);
  search_batch(plugins, batch, {.oracle = oracle, .threads = threads, .needs_marginals = true},
               [&](const Problem& problem) { return std::make_unique<MarginalSearch>(problem, slices); });
  return arrays;
}

/// For each example, up to `wanted` pairs of an output and its score. The shortfalls come second.
py::tuple decode(Plugins& plugins, const Batch& batch, const std::string& oracle, std::size_t threads,
                 std::size_t wanted, std::int64_t filling) {
  std::vector<BestOutputs> found(batch.examples.size());
  search_batch(plugins, batch, {oracle, threads},
               [&](const Problem& problem) { return std::make_unique<BestOutputSearch>(problem, wanted, found); });
  py::list all;
  std::vector<double> shortfalls;
  for (const GivenExample& example : batch.examples) {
    py::list own;
    for (const auto& [output, score] : found[example.number].outputs) {
      std::vector<std::int64_t> states(example.tables.unary.shape[0], filling);
      for (std::size_t part = 0; part < output.size(); ++part) states[example.positions[part]] = output[part];
      own.append(py::make_tuple(array_of(states), score));
    }
    all.append(own);
    shortfalls.push_back(found[example.number].shortfall);
  }
  return py::make_tuple(all, array_of(shortfalls));
}

}  // namespace

void define_networks(py::module_& module) {
  py::class_<TagScheme>(module, "TagScheme")
      .def_static("of", TagScheme::of)
      .def_property_readonly("name", &TagScheme::name)
      .def_readonly("doubt", &TagScheme::doubt);
  py::class_<Batch>(module, "Batch").def(py::init<py::object>(), py::keep_alive<1, 2>());
  module.def("hinge", hinge);
  module.def("log_loss", log_loss);
  module.def("marginals", marginals);
  module.def("decode", decode);
}

}  // namespace ssvm::python
