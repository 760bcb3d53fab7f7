// The parts of a fit, each on one core and on generated data. `of_limit` is the share of the machine's limit.
#include <benchmark/benchmark.h>

#include "harness/harness.hpp"
#include "harness/kernels.hpp"
#include "harness/samples.hpp"
#include "limits.hpp"
#include "scoring/kernels/kernel_basis.hpp"
#include "search/search.hpp"
#include "support/parallel.hpp"
#include "support/stopwatch.hpp"
#include "sweep/plan.hpp"
#include "trial/result.hpp"

namespace ssvm::test {
namespace {

using benchmark::State;

/// Sequences of noisy 128-bit patterns with 26 labels; with no `length`, single lines.
std::string patterns(std::size_t lines, std::size_t length) {
  Random random(1);
  std::string text;
  for (std::size_t line = 0; line < lines; ++line, text += '\n') {
    const std::size_t label = random.below(26);
    text += length > 0 ? fmt::format("{} qid:{}", label, line / length) : std::to_string(label);
    for (std::size_t bit = 1; bit <= 128; ++bit) {
      if (random.uniform() < (bit * (label + 3) % 29 < 7 ? 0.45 : 0.15)) text += fmt::format(" {}:1", bit);
    }
  }
  return text;
}

std::string chains() { return patterns(8000, 8); }
std::string classes() { return patterns(4000, 0); }

std::string treebank() {
  Random random(1);
  return random_treebank(random, 100, 30);
}

std::string label_sets() {
  Random random(1);
  return random_label_sets(random, 500);
}

std::string queries() {
  Random random(1);
  return random_sequences(random, 100, 100, 2);
}

/// One trial on a text.
struct Bench {
  Bench(const std::string& text, const std::vector<std::string>& sets) {
    static const Registry registry;
    Experiment experiment;
    experiment.set("data.train=" + scratch.write("data", text));
    for (const std::string set : {"objective.c=0.05", "solver.max_passes=10"}) experiment.set(set);
    for (const std::string& set : sets) experiment.set(set);
    trial = make_plan(experiment, registry).trials.at(0);
  }

  const Examples& examples() const { return trial.task->train(); }
  Problem problem() const { return trial.problem(examples()); }
  Subset subset() const { return examples().trainable(examples().data().all()); }
  Solution fit() const { return train(problem(), subset(), trial.options); }

  /// Times `call` on each example in turn, under the scores of a roughly trained model.
  void time_each(State& state, const std::function<void(Search&)>& call) const {
    const Weights weights = fit().weights;
    const Subset chosen = subset();
    const Problem bound = problem();
    Search search(bound);
    for ([[maybe_unused]] const auto iteration : state) {
      double seconds = 0;
      score_examples(weights, examples().inputs(), chosen, [&](std::size_t i, const ssvm_scores& scores) {
        search.load(chosen[i], scores);
        const Stopwatch stopwatch;
        call(search);
        seconds += stopwatch.seconds();
      });
      state.SetIterationTime(seconds / static_cast<double>(chosen.size()));
    }
  }

  Scratch scratch;
  Trial trial;
};

void report_share(State& state, double work_per_iteration, double limit) {
  state.counters["of_limit"] = {work_per_iteration / limit, benchmark::Counter::kIsIterationInvariantRate};
}

/// Each multiply-add loads its own weight, so loads are the limit.
void score_tables(State& state) {
  const Bench bench(chains(), {});
  const Inputs& inputs = bench.examples().inputs();
  const Subset examples = bench.subset();
  const Space space(bench.problem().features.layout(), inputs, examples, {});
  const Vector w = space.zero();
  SpaceScratch scratch;
  for ([[maybe_unused]] const auto iteration : state) {
    for (const std::size_t e : examples) benchmark::DoNotOptimize(space.scores(w, e, scratch));
  }
  report_share(state, static_cast<double>(inputs.input.rows.values().size() * 26 * sizeof(double)),
               limits::cached_bytes());
}

void viterbi(State& state) {
  const Bench bench(chains(), {});
  bench.time_each(state, [](Search& search) { search.best(); });
  report_share(state, 7 * 26 * 26, limits::add_maxes());
}

void separation(State& state, std::string (*text)(), const std::vector<std::string>& sets) {
  Bench(text(), sets).time_each(state, [](Search& search) { search.most_violated({}, 0, 0); });
}

/// The products of 1,024 dense rows with 4,096 others, and the rbf kernel's exponentials.
void kernel_block(State& state) {
  Random random(1);
  SparseRows rows;
  rows.width = state.range();
  for (std::size_t r = 0; r < 4096; ++r, rows.end_row()) {
    for (std::size_t c = 0; c < rows.width; ++c) rows.add(c, random.normal());
  }
  const std::vector<RowView> views = views_of(rows);
  const KernelBasis basis(test::built_in_kernel("rbf", 0.01), views, rows.width);
  std::vector<Coefficient> coefficients(1024);
  for (std::uint32_t r = 0; r < coefficients.size(); ++r) coefficients[r] = {r, 0, 1};
  Vector scores(basis.length());
  for ([[maybe_unused]] const auto iteration : state) basis.accumulate(views, coefficients, scores.data(), {});
  report_share(state, static_cast<double>(coefficients.size() * views.size() * rows.width), limits::multiply_adds());
}

void ten_passes(State& state, const std::string& solver) {
  const Bench bench(chains(), {"solver.name=" + solver});
  for ([[maybe_unused]] const auto iteration : state) benchmark::DoNotOptimize(bench.fit());
}

void reader(State& state, const std::string& name, const std::string& text) {
  const Scratch scratch;
  const std::string path = scratch.write(name, text);
  for ([[maybe_unused]] const auto iteration : state) {
    Schema schema;
    benchmark::DoNotOptimize(read_data({path}, schema, Purpose::training));
  }
  state.SetBytesProcessed(state.iterations() * std::ssize(text));
}

std::string table() {
  Random random(1);
  std::string text = "a,b,c,label\n";
  for (int row = 0; row < 20000; ++row)
    text += fmt::format("{:.4f},{:.4f},{:.4f},k{}\n", random.normal(), random.normal(), random.normal(), row % 3);
  return text;
}

void store_and_load(State& state) {
  const Bench bench(chains(), {});
  const TrialResult result = run_trial(bench.trial);
  for ([[maybe_unused]] const auto iteration : state) {
    save_trial(bench.scratch / "m.h5", result);
    benchmark::DoNotOptimize(load_model(bench.scratch / "m.h5"));
  }
}

/// The 0/1 loss of one label, so that the call is all there is to time.
void plugin_call(State& state) {
  const Bench bench(classes(), {});
  const Problem problem = bench.problem();
  ScoredExample example(problem);
  example.select(0);
  for ([[maybe_unused]] const auto iteration : state) benchmark::DoNotOptimize(example.loss(example.task().truth));
}

void register_all() {
  using benchmark::RegisterBenchmark;
  const auto oracle = [](const char* name, std::string (*text)(), const std::vector<std::string>& sets) {
    RegisterBenchmark((std::string("separation/") + name).c_str(), separation, text, sets)
        ->UseManualTime()
        ->Iterations(20);
  };
  const auto short_chains = [] { return patterns(1000, 4); };
  const std::string slack = "objective.rescaling=slack";
  RegisterBenchmark("score_tables", score_tables);
  RegisterBenchmark("viterbi", viterbi)->UseManualTime()->Iterations(50);
  oracle("viterbi-margin", chains, {});
  oracle("viterbi-slack", chains, {slack});
  oracle("host-slack-search", treebank, {slack, "data.format=conllu", "features.projective=true"});
  oracle("enumerate", classes, {});
  oracle("elimination", short_chains, {"oracle.name=elimination"});
  oracle("message-passing", short_chains, {"oracle.name=message-passing"});
  oracle("eisner", treebank, {"data.format=conllu", "features.projective=true"});
  oracle("spanning-tree", treebank, {"data.format=conllu"});
  oracle("label-sets", label_sets, {"features.pairs=all", "loss.name=f1"});
  oracle("interleaving", queries, {"features.name=ranking"});
  RegisterBenchmark("kernel_block", kernel_block)->Arg(16)->Arg(256);
  for (const std::string solver : {"n-slack", "one-slack"})
    RegisterBenchmark(("ten_passes/" + solver).c_str(), ten_passes, solver);
  RegisterBenchmark("reader/svmlight", reader, "data.txt", chains());
  RegisterBenchmark("reader/csv", reader, "data.csv", table());
  RegisterBenchmark("reader/conllu", reader, "data.conllu", treebank());
  RegisterBenchmark("store_and_load", store_and_load)->UseRealTime();
  RegisterBenchmark("plugin_call", plugin_call);
}

}  // namespace
}  // namespace ssvm::test

int main(int count, char** arguments) {
  benchmark::Initialize(&count, arguments);
  ssvm::test::register_all();
  ssvm::with_threads(1, [] { benchmark::RunSpecifiedBenchmarks(); });
}
