// The Chu-Liu-Edmonds algorithm for the best tree, in O(n²). Every node takes its best incoming arc, and
// each cycle that forms is contracted into a new node. The root is taken only by a node that has no other
// arc left, which is the same as an endless penalty on it, and so leaves one word under the root.
#include <memory>
#include <numeric>
#include <ssvm/plugin.hpp>

#include "labelled_arcs.hpp"
#include "matrix_tree.hpp"

namespace {

class Contraction {
 public:
  void solve(const ssvm::Potentials& phi, ssvm::Output heads) {
    words_ = phi.states;
    incoming_.resize(2 * words_ * words_);
    for (std::uint32_t word = 1; word < words_; ++word) {
      for (std::uint32_t head = 0; head < words_; ++head) arcs_into(word)[head] = {phi.unary(word - 1, head), word};
    }
    nodes_.assign(words_, {});
    group_of_.resize(words_);
    std::iota(group_of_.begin(), group_of_.end(), 0);
    for (std::uint32_t node = 1; node < nodes_.size(); ++node) choose_arc(node);

    // A cycle's own arc replaces the arc of the member that it enters, and of each cycle on the way down.
    for (std::size_t node = nodes_.size(); node-- > 1;) {
      if (nodes_[node].is_replaced) continue;
      const std::uint32_t word = chosen(node).word;
      heads[word - 1] = static_cast<std::int32_t>(nodes_[node].head);
      for (std::size_t inner = word; inner != node; inner = nodes_[inner].cycle) nodes_[inner].is_replaced = true;
    }
  }

 private:
  struct Arc {
    double score;
    std::uint32_t word;  // where it enters
  };
  /// The root, a word, or a contracted cycle.
  struct Node {
    std::uint32_t head = 0;   // a word, or 0 until an arc is chosen
    std::uint32_t cycle = 0;  // that it was contracted into
    bool is_replaced = false;
  };

  /// One arc from each word.
  Arc* arcs_into(std::size_t node) { return &incoming_[node * words_]; }
  const Arc& chosen(std::size_t node) { return arcs_into(node)[nodes_[node].head]; }
  std::uint32_t source_of(std::uint32_t node) const { return group_of_[nodes_[node].head]; }

  void choose_arc(std::uint32_t node) {
    double best = ssvm::forbidden;
    for (std::uint32_t head = 1; head < words_; ++head) {
      if (group_of_[head] == node || !(arcs_into(node)[head].score > best)) continue;
      best = arcs_into(node)[head].score;
      nodes_[node].head = head;
    }
    std::uint32_t reached = source_of(node);
    while (reached != 0 && reached != node) reached = source_of(reached);
    if (reached == node) contract(node);
  }

  void contract(std::uint32_t first) {
    const auto cycle = static_cast<std::uint32_t>(nodes_.size());
    nodes_.emplace_back();
    std::fill_n(arcs_into(cycle), words_, Arc{ssvm::forbidden, chosen(first).word});
    for (std::uint32_t member = first; nodes_[member].cycle == 0; member = source_of(member)) {
      nodes_[member].cycle = cycle;
      for (std::size_t head = 0; head < words_; ++head) {
        const Arc entry{arcs_into(member)[head].score - chosen(member).score, arcs_into(member)[head].word};
        if (entry.score > arcs_into(cycle)[head].score) arcs_into(cycle)[head] = entry;
      }
    }
    for (std::uint32_t& group : group_of_) group = nodes_[group].cycle == cycle ? cycle : group;
  }

  std::size_t words_ = 0;  // with the root
  std::vector<Arc> incoming_;
  std::vector<Node> nodes_;
  std::vector<std::uint32_t> group_of_;  // each word's outermost node
};

struct SpanningTree {
  static constexpr ssvm::About about{
      .name = "spanning-tree", .help = "the best tree, crossing arcs allowed", .structures = "dependency-tree"};

  static double effort(const ssvm::Shape& shape) { return 4 * std::pow(shape.parts, 2); }

  static void argmax(const ssvm::Potentials& phi, ssvm::Output y) {
    thread_local const auto contraction = std::make_unique<Contraction>();
    with_best_relations(phi, y,
                        [](const ssvm::Potentials& arcs, ssvm::Output heads) { contraction->solve(arcs, heads); });
  }

  static double marginals(const ssvm::Potentials& phi, const ssvm::Potentials& p) {
    return with_all_relations(phi, p, MatrixTree::run);
  }
};

}  // namespace

SSVM_EXPORT(ssvm::oracle<SpanningTree>())
