// Sums over all trees with one word under the root. By the matrix-tree theorem that is a determinant of the arcs'
// Laplacian. Eliminating word k from it multiplies the sum by the pivot d = Σₕ w(h → k), and adds w(h → k) · w(k → m) /
// d to each w(h → m). Nothing is subtracted (Grassmann, Taksar and Heyman, 1985), so the work can be done in
// logarithms, on scores of any range. The root counts only in the last word's pivot, which leaves it one dependent. The
// marginals are the derivatives of log Z, taken back through those steps.
#pragma once

#include <numeric>
#include <vector>

#include "log_sums.hpp"

class MatrixTree {
 public:
  /// Both tables have a row for each word, and a column for the root and each word. Returns log Z.
  static double run(std::size_t words, const ssvm::Table& scores, const ssvm::Table& p) {
    return MatrixTree(words).sum(scores, p);
  }

 private:
  struct Arc {
    double weight = ssvm::forbidden;  // its logarithm
    double derivative = 0;            // of log Z by that
  };

  explicit MatrixTree(std::size_t words) : arcs_((words + 1) * (words + 1)), nodes_(words + 1), pivots_(words + 1) {
    std::iota(nodes_.begin(), nodes_.end(), 0);
  }

  /// log(exp(a) + exp(b)).
  static double log_sum(double a, double b) {
    const auto [lower, higher] = std::minmax(a, b);
    return lower == ssvm::forbidden ? higher : higher + std::log1p(std::exp(lower - higher));
  }

  /// A term over its sum, given the logarithms of both. A forbidden term has no share, even of a sum of such terms.
  static double share_of(double term, double sum) { return term == ssvm::forbidden ? 0 : std::exp(term - sum); }

  /// By places in `nodes_`.
  Arc& arc(std::size_t head, std::size_t word) { return arcs_[nodes_[word] * nodes_.size() + nodes_[head]]; }

  double sum(const ssvm::Table& scores, const ssvm::Table& p) {
    const std::size_t words = nodes_.size() - 1;
    const double taken_off = load(scores);
    const std::vector<Arc> given = arcs_;
    for (std::size_t k = words; k > 1; --k) {
      choose_word(k);
      pivots_[k] = log_sum_of(k - 1, [&](std::size_t h) { return arc(h + 1, k).weight; });
      if (pivots_[k] == ssvm::forbidden) return ssvm::forbidden;
      for_each_arc(k,
                   [&](std::size_t h, std::size_t m) { arc(h, m).weight = log_sum(arc(h, m).weight, via(h, k, m)); });
    }
    pivots_[1] = arc(0, 1).weight;
    arc(0, 1).derivative = 1;
    for (std::size_t k = 2; k <= words; ++k) differentiate_step(k);
    for (std::size_t word = 1; word <= words; ++word) {
      const std::span heads(p.row(word - 1), words + 1);
      for (std::size_t head = 0; head <= words; ++head) {
        const std::size_t at = word * (words + 1) + head;
        heads[head] = std::max(arcs_[at].derivative, 0.0) * share_of(given[at].weight, arcs_[at].weight);
      }
      // Where every tree needs a huge penalty, rounding leaves only a rough answer, which must still be a distribution.
      const double sum = std::reduce(heads.begin(), heads.end());
      for (double& probability : heads) probability = sum > 0 ? probability / sum : 0;
    }
    return taken_off + std::reduce(pivots_.begin(), pivots_.end());
  }

  /// Each tree has one arc into each word, so those are measured from their best. Returns the sum of the best.
  double load(const ssvm::Table& scores) {
    std::vector<double> best(nodes_.size(), std::numeric_limits<double>::lowest());
    for_each_arc(nodes_.size(), [&](std::size_t h, std::size_t m) { best[m] = std::max(best[m], scores(m - 1, h)); });
    for_each_arc(nodes_.size(), [&](std::size_t h, std::size_t m) { arc(h, m).weight = scores(m - 1, h) - best[m]; });
    return std::reduce(best.begin() + 1, best.end());
  }

  /// Among the first so many nodes.
  template <class Visit>
  static void for_each_arc(std::size_t nodes, const Visit& visit) {
    for (std::size_t word = 1; word < nodes; ++word) {
      for (std::size_t head = 0; head < nodes; ++head) {
        if (head != word) visit(head, word);
      }
    }
  }

  /// Puts the word with the best arc from another word at place k. So one that only the root may take is left to the
  /// end.
  void choose_word(std::size_t k) {
    std::size_t chosen = k;
    double best = ssvm::forbidden;
    for_each_arc(k + 1, [&](std::size_t head, std::size_t word) {
      if (head == 0 || arc(head, word).weight <= best) return;
      best = arc(head, word).weight;
      chosen = word;
    });
    std::swap(nodes_[chosen], nodes_[k]);
  }

  double via(std::size_t head, std::size_t k, std::size_t word) {
    return arc(head, k).weight - pivots_[k] + arc(k, word).weight;
  }

  void differentiate_step(std::size_t k) {
    double by_pivot = 1;
    for_each_arc(k, [&](std::size_t h, std::size_t m) {
      const double derivative = arc(h, m).derivative * share_of(via(h, k, m), arc(h, m).weight);
      arc(h, k).derivative += derivative;
      arc(k, m).derivative += derivative;
      by_pivot -= derivative;
    });
    divide_among(
        by_pivot, k - 1, [&](std::size_t h) { return arc(h + 1, k).weight; },
        [&](std::size_t h, double part) { arc(h + 1, k).derivative += part; });
  }

  std::vector<Arc> arcs_;
  std::vector<std::size_t> nodes_;  // the root, and then the words, of which the last is eliminated first
  std::vector<double> pivots_;      // their logarithms, by place
};
