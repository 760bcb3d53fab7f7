// Bipartite matching. An example has n x n lines, and line i * n + j is the link from i to j, labelled 1 if it is true.
// Each link is an item, and the host scores it by its line's row.
#include <bit>
#include <cmath>
#include <ssvm/plugin.hpp>

static std::size_t side_of(const ssvm::Example& x) { return std::lround(std::sqrt(x.lines)); }

struct Features {
  static constexpr ssvm::About about{.name = "@NAME@", .help = "links between two sets"};

  static ssvm::Layout layout() { return {.input = {"link", 1}, .flags = SSVM_ITEMS}; }
  static ssvm::Shape shape(const ssvm::Example& x) { return ssvm::item_shape(x.lines, side_of(x)); }

  static void truth(const ssvm::Case& task, ssvm::ItemList& y) {
    for (std::size_t link = 0; link < task.example.lines; ++link) {
      if (task.example.targets[link] == 1) y.add(link);
    }
  }

  static void terms(const ssvm::Case& /*task*/, ssvm::ConstOutput y, ssvm::Terms psi) {
    for (const int link : y) psi.input(link, 0);
  }

  static void spell(const ssvm::Case& task, ssvm::ConstOutput y, const ssvm::Sink& sink) {
    for (std::size_t link = 0; link < task.example.lines; ++link)
      sink.text(std::ranges::count(y, link) > 0 ? "1" : "0");
  }

  // Optional: with it, the checker can try every matching.
  static bool allows(const ssvm::Case& task, ssvm::ConstOutput y) {
    const std::size_t n = side_of(task.example);
    unsigned ends = 0;
    for (const int link : y) ends |= 1U << (link / n) | 1U << (n + link % n);
    return task.example.lines == n * n && y.size() == n && ends + 1 == 1U << 2 * n;
  }
};

struct Oracle {
  static constexpr ssvm::About about{.name = "@NAME@", .help = "for up to 15 a side", .structures = "@NAME@"};

  // best[used] is the best score of linking the first popcount(used) to the set `used`, and the last link's end.
  static void argmax(const ssvm::Potentials& phi, ssvm::ItemList& y) {
    const std::size_t n = side_of(phi.example);
    std::vector best(1U << n, std::pair(0.0, 0U));
    for (unsigned used = 1; used < best.size(); ++used) {
      best[used].first = ssvm::forbidden;
      for (unsigned j = 0; j < n; ++j) {
        if ((used >> j & 1U) == 0) continue;
        best[used] =
            std::max(best[used], {best[used ^ 1U << j].first + phi.item((std::popcount(used) - 1) * n + j), j});
      }
    }
    if (best.back().first == ssvm::forbidden) return y.give_up();
    for (unsigned used = best.size() - 1; used > 0; used ^= 1U << best[used].second)
      y.add((std::popcount(used) - 1) * n + best[used].second);
  }
};

SSVM_EXPORT(ssvm::features<Features>(), ssvm::oracle<Oracle>())
