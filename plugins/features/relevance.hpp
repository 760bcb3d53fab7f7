// What the ranking plugins share. A query is an example, a document a line, and relevant means grade > 0.
#pragma once

#include <cmath>
#include <ssvm/plugin.hpp>

namespace relevance {

inline constexpr std::array metrics{ssvm::Metric{"map", 1, 0}, ssvm::Metric{"ndcg", 1, 0}};

inline bool is_relevant(const ssvm::Example& query, std::size_t document) { return query.targets[document] > 0; }

inline std::size_t relevant_count(const ssvm::Example& query) {
  std::size_t count = 0;
  for (std::size_t document = 0; document < query.lines; ++document) {
    if (std::isnan(query.targets[document])) throw ssvm::BadLine(document, "the grade is not a number");
    count += is_relevant(query, document) ? 1 : 0;
  }
  return count;
}

/// The two kinds of document. One that has `above` of the other kind above it has this coefficient in Ψ.
class Query {
 public:
  explicit Query(const ssvm::Example& x) : x_(x), relevant_(relevant_count(x)) {}

  std::size_t relevant() const { return relevant_; }
  std::size_t irrelevant() const { return x_.lines - relevant_; }
  std::size_t others(std::size_t document) const { return is_relevant(x_, document) ? irrelevant() : relevant(); }

  double coefficient(std::size_t document, std::size_t above) const {
    return (static_cast<double>(others(document)) - 2 * static_cast<double>(above)) /
           static_cast<double>(relevant() * irrelevant());
  }

 private:
  const ssvm::Example& x_;
  std::size_t relevant_;
};

/// Of the documents sorted by score, with a tie counted against the relevant one; 0 if none is relevant.
inline double average_precision(const ssvm::Example& query, const ssvm::Table& scores) {
  std::vector<std::pair<double, bool>> ranking;
  ranking.reserve(query.lines);
  for (std::size_t document = 0; document < query.lines; ++document)
    ranking.emplace_back(-scores(document, 0), is_relevant(query, document));
  std::ranges::sort(ranking);
  double found = 0;
  double sum = 0;
  for (std::size_t rank = 0; rank < ranking.size(); ++rank) {
    if (ranking[rank].second) sum += ++found / static_cast<double>(rank + 1);
  }
  return found > 0 ? sum / found : 0;
}

/// Σ (2^grade − 1) / log₂(1 + rank) over the first ten ranks. Documents that tie share their ranks' discounts.
template <class Score>
double discounted_gain(const ssvm::Example& query, const Score& score_of) {
  constexpr std::size_t depth = 10;
  std::vector<std::pair<double, double>> ranking;
  ranking.reserve(query.lines);
  for (std::size_t document = 0; document < query.lines; ++document)
    ranking.emplace_back(-score_of(document), std::exp2(std::max(query.targets[document], 0.0)) - 1);
  std::ranges::sort(ranking);
  double sum = 0;
  for (std::size_t first = 0, end = 0; first < std::min(depth, ranking.size()); first = end) {
    double gains = 0;
    double discounts = 0;
    for (; end < ranking.size() && (end == first || ranking[end].first == ranking[first].first); ++end) {
      gains += ranking[end].second;
      discounts += end < depth ? 1 / std::log2(static_cast<double>(end) + 2) : 0;
    }
    sum += discounts * gains / static_cast<double>(end - first);
  }
  return sum;
}

inline double ndcg(const ssvm::Example& query, const ssvm::Table& scores) {
  const double ideal = discounted_gain(query, [&](std::size_t document) { return query.targets[document]; });
  return ideal > 0 ? discounted_gain(query, [&](std::size_t document) { return scores(document, 0); }) / ideal : 0;
}

/// The members that both features plugins have.
struct Ranked {
  static ssvm::Fitted fit(const ssvm::Options& /*options*/, std::span<const ssvm::Example> /*examples*/) { return {}; }

  static void measure(const ssvm::Case& task, const ssvm::Scores& theta, ssvm::ConstOutput /*y*/, ssvm::Ratio* ratios) {
    ratios[0] = {average_precision(task.example, theta.input), 1};
    ratios[1] = {ndcg(task.example, theta.input), 1};
  }

  static const char* remark(const ssvm::Case& task) {
    return relevant_count(task.example) == 0 ? "the query has no relevant document, and counts as 0 in map and ndcg"
                                             : nullptr;
  }
};

}  // namespace relevance
