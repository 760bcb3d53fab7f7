// Viterbi over segments: best(t, k) is the best tiling of the first t tokens whose last segment has class k.
#include "../features/segments.hpp"

namespace {

struct SemiMarkov {
  static constexpr ssvm::About about{
      .name = "semi-markov", .help = "dynamic programming over segments", .structures = "segments"};

  explicit SemiMarkov(const ssvm::Setup& setup) : lattice(setup) {}

  static double effort(const ssvm::Shape& shape) { return static_cast<double>(shape.states); }

  void argmax(const ssvm::Query& phi, ssvm::ItemList& y) const {
    const std::size_t tokens = phi.example.lines;
    const std::size_t classes = lattice.classes();
    const ssvm::Table transitions = phi.theta.constant;
    std::vector<double> values(2 * (tokens + 1) * classes, ssvm::forbidden);
    const ssvm::Table best({values.data(), classes});
    const ssvm::Table entering({best.row(tokens + 1), classes});  // with the transition into a segment of class k at t
    std::copy_n(transitions.row(classes), classes, entering.row(0));
    for (std::size_t t = 0; t < tokens; ++t) {
      if (t > 0) {
        for (std::size_t from = 0; from < classes; ++from) {
          for (std::size_t k = 0; k < classes; ++k)
            entering(t, k) = std::max(entering(t, k), best(t, from) + transitions(from, k));
        }
      }
      for (std::size_t length = 1; length <= lattice.longest_in(tokens - t); ++length) {
        const double* const items = &phi.item(lattice.item_of({t, length, 0}, tokens));
        for (std::size_t k = length == 1 ? 0 : 1; k < classes; ++k)
          best(t + length, k) = std::max(best(t + length, k), entering(t, k) + items[k]);
      }
    }
    std::size_t type = std::max_element(best.row(tokens), best.row(tokens + 1)) - best.row(tokens);
    if (!(best(tokens, type) > ssvm::forbidden)) return y.give_up();
    // The same sums give the same bits, which shows the way back.
    for (std::size_t end = tokens; end > 0;) {
      segments::Segment last{end - 1, 1, type};
      while (last.length < lattice.longest_in(end) &&
             entering(last.first, type) + phi.item(lattice.item_of(last, tokens)) != best(end, type))
        last = {last.first - 1, last.length + 1, type};
      y.add(lattice.item_of(last, tokens));
      end = last.first;
      type = 0;
      while (type + 1 < classes && best(end, type) + transitions(type, last.type) != entering(end, last.type)) ++type;
    }
  }

  segments::Lattice lattice;
};

}  // namespace

SSVM_EXPORT(ssvm::oracle<SemiMarkov>())
