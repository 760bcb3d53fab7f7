// The learners that compare a query with stored points. Each is a kernel expansion in which a stored
// point has the coefficients Ψ(x, its class), times its share of its class's weight: the score of
// a class is then the mean similarity to it. Nearest neighbours average over the nearest points instead.
#include <algorithm>
#include <map>
#include <utility>

#include "host/scored_example.hpp"
#include "learners/job.hpp"
#include "scoring/kernels/kernel_block.hpp"
#include "support/random.hpp"

namespace ssvm {
namespace {

const Kernel closeness{Kernel::Kind::negative_distance};

/// The member of the least total distance to the others.
std::size_t medoid_of(const ExampleRows& rows, const Subset& members, const Cancellation& cancellation) {
  const std::vector<RowView> points = views_of(rows, members);
  const KernelBasis basis(closeness, points, rows.width());
  std::vector<Coefficient> ones;
  ones.reserve(points.size());
  for (std::uint32_t i = 0; i < points.size(); ++i) ones.push_back({i, 0, 1});
  Vector totals(basis.length());
  basis.accumulate(points, ones, totals.data(), cancellation);
  return members[std::max_element(totals.data(), totals.data() + members.size()) - totals.data()];
}

/// k-medoids by turns of assigning and recentring, from a start drawn far apart as in k-means++.
Subset medoids_of(const ExampleRows& rows, const Subset& members, std::size_t count, Random& random,
                  const Cancellation& cancellation) {
  const KernelBasis basis(closeness, views_of(rows, members), rows.width());
  std::vector<double> distance;
  std::vector<std::size_t> nearest(members.size());
  const auto claim = [&](const Subset& medoids, std::size_t m) {
    cancellation.check();
    if (m == 0) distance.assign(members.size(), HUGE_VAL);
    const Matrix values = basis.values(views_of(rows, {&medoids[m], 1}));
    for (std::size_t i = 0; i < members.size(); ++i) {
      const double to_medoid = members[i] == medoids[m] ? -1 : -values(0, i);  // a medoid keeps itself
      if (to_medoid >= distance[i]) continue;
      distance[i] = to_medoid;
      nearest[i] = m;
    }
  };
  Subset medoids{members[random.below(members.size())]};
  for (claim(medoids, 0); medoids.size() < count; claim(medoids, medoids.size() - 1)) {
    // The least of exponential draws with these rates is a draw in proportion to them.
    std::vector<double> draws;
    draws.reserve(distance.size());
    for (const double d : distance)
      draws.push_back(d < 0 ? HUGE_VAL : -std::log(1 - random.uniform()) / (d * d + 1e-100));
    medoids.push_back(members[std::ranges::min_element(draws) - draws.begin()]);
  }
  constexpr int most_turns = 50;
  for (int turn = 0; turn < most_turns; ++turn) {
    std::vector<Subset> clusters(count);
    for (std::size_t i = 0; i < members.size(); ++i) clusters[nearest[i]].push_back(members[i]);
    const Subset before = medoids;
    for (std::size_t m = 0; m < count; ++m) medoids[m] = medoid_of(rows, clusters[m], cancellation);
    if (medoids == before) break;
    for (std::size_t m = 0; m < count; ++m) claim(medoids, m);
  }
  return medoids;
}

Solution learn_by_similarity(const Job& job) {
  const Problem& problem = job.problem;
  const LearnerOptions& options = job.options;
  const ExampleRows& rows = problem.examples.inputs().input;
  const auto class_of = [&](std::size_t e) { return *problem.examples[e].truth; };
  std::map<std::int32_t, Subset> classes;
  for (const std::size_t e : job.examples) classes[class_of(e)].push_back(e);
  Random random(options.seed);
  Subset kept;
  for (auto& entry : classes) {
    Subset& members = entry.second;
    if (options.learner == &learners::prototypes && members.size() > options.count)
      members = medoids_of(rows, members, options.count, random, problem.cancellation);
    kept.insert(kept.end(), members.begin(), members.end());
  }
  std::ranges::sort(kept);

  const Layout& layout = problem.features.layout();
  const bool votes = options.learner->lets_neighbours_vote;
  Solution solution;
  Weights& weights = solution.weights;
  Expansion& expansion = weights.expansion.emplace(Expansion{options.space().kernel, {}});
  expansion.support_vectors.width = rows.width();
  SparseRows units;
  for (const RowView row : as_support_vectors(expansion.kernel, rows, kept, units))
    expansion.support_vectors.append(row);
  weights.input = Matrix(kept.size(), layout.input.columns);
  std::map<std::int32_t, double> class_weights;
  for (const std::size_t e : kept) class_weights[class_of(e)] += problem.examples.data().weight(e);
  ScoredExample example(problem);
  for (std::size_t i = 0; i < kept.size(); ++i) {
    example.select(kept[i]);
    const double share = problem.examples.data().weight(kept[i]) / (votes ? 1 : class_weights[class_of(kept[i])]);
    for (const ssvm_term& term : example.terms(example.task().truth))
      weights.input(i, term.column) += share * term.coefficient;
  }
  // A fold may lack a class, whose score of 0 would beat every negative distance.
  if (!votes && classes.size() < example.task().states) {
    weights.intercept = Matrix(1, layout.input.columns);
    for (std::int32_t state = 0; std::cmp_less(state, example.task().states); ++state) {
      if (classes.contains(state)) continue;
      for (const ssvm_term& term : example.terms({&state, 1}))
        weights.intercept(0, term.column) -= 1e100 * term.coefficient;
    }
  }
  solution.summary.end(Cause::work_done);
  return solution;
}

}  // namespace

const Learner learners::mean_distance{
    .name = "mean-distance", .learn = learn_by_similarity, .similarity = Learner::Similarity::distance};
const Learner learners::kernel_density{
    .name = "kernel-density", .learn = learn_by_similarity, .similarity = Learner::Similarity::kernel};
const Learner learners::prototypes{.name = "prototypes",
                                   .learn = learn_by_similarity,
                                   .similarity = Learner::Similarity::kernel_on_features,
                                   .own_option = "count"};
const Learner learners::nearest_neighbours{.name = "nearest-neighbours",
                                           .learn = learn_by_similarity,
                                           .similarity = Learner::Similarity::distance,
                                           .own_option = "count",
                                           .lets_neighbours_vote = true};

}  // namespace ssvm
