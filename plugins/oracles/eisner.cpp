// Eisner's O(n³) dynamic programme for the best projective tree, with one word under the root.
#include <memory>
#include <ssvm/plugin.hpp>

#include "inside_outside.hpp"
#include "labelled_arcs.hpp"

namespace {

/// For words h and e: `complete` is the best that h's descendants score if they reach to e on that side,
/// and `arc` the best for the words from h to e if h is the head of e.
class Chart {
 public:
  void parse(const ssvm::Potentials& phi, ssvm::Output heads) {
    size_ = phi.parts;
    complete_.assign(size_ * size_, {0, 0});
    arcs_.resize(size_ * size_);
    for (std::size_t width = 1; width < size_; ++width) {
      for (std::size_t left = 0, right = width; right < size_; ++left, ++right) {
        const Best inside = best_over(
            left, right, [&](std::size_t k) { return complete(left, k).score + complete(right, k + 1).score; });
        arc(left, right) = {inside.score + phi.unary(right, left + 1), inside.split};
        arc(right, left) = {inside.score + phi.unary(left, right + 1), inside.split};
        complete(left, right) = best_over(left + 1, right + 1,
                                          [&](std::size_t k) { return arc(left, k).score + complete(k, right).score; });
        complete(right, left) =
            best_over(left, right, [&](std::size_t k) { return arc(right, k).score + complete(k, left).score; });
      }
    }
    const std::size_t root = best_over(0, size_, [&](std::size_t k) {
                               return phi.unary(k, 0) + complete(k, 0).score + complete(k, size_ - 1).score;
                             }).split;
    heads[root] = 0;
    read_off(root, 0, heads);
    read_off(root, size_ - 1, heads);
  }

 private:
  struct Best {
    double score;
    std::size_t split;
  };

  Best& complete(std::size_t head, std::size_t end) { return complete_[head * size_ + end]; }
  Best& arc(std::size_t head, std::size_t word) { return arcs_[head * size_ + word]; }

  template <class Score>
  static Best best_over(std::size_t first, std::size_t last, const Score& score_of) {
    Best best{ssvm::forbidden, first};
    for (std::size_t k = first; k < last; ++k) {
      if (const double score = score_of(k); score > best.score) best = {score, k};
    }
    return best;
  }

  void read_off(std::size_t head, std::size_t end, ssvm::Output heads) {
    if (head == end) return;
    const std::size_t word = complete(head, end).split;
    heads[word] = static_cast<std::int32_t>(head + 1);
    read_off(word, end, heads);
    read_off(std::min(head, word), arc(head, word).split, heads);
    read_off(std::max(head, word), arc(head, word).split + 1, heads);
  }

  std::size_t size_ = 0;
  std::vector<Best> complete_, arcs_;
};

struct Eisner {
  static constexpr ssvm::About about{
      .name = "eisner", .help = "the best projective tree", .structures = "projective-tree"};

  static double effort(const ssvm::Shape& shape) { return std::pow(shape.parts, 3); }

  static void argmax(const ssvm::Potentials& phi, ssvm::Output y) {
    thread_local const auto chart = std::make_unique<Chart>();
    with_best_relations(phi, y, [](const ssvm::Potentials& arcs, ssvm::Output heads) { chart->parse(arcs, heads); });
  }

  static double marginals(const ssvm::Potentials& phi, const ssvm::Potentials& p) {
    return with_all_relations(phi, p, InsideOutside::run);
  }
};

}  // namespace

SSVM_EXPORT(ssvm::oracle<Eisner>())
