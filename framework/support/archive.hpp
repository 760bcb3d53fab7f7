#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace ssvm {

/// Passes objects' bytes out, or fills them back in, so that one list of members serves both ways. Only the same build
/// can read them. A class that is neither plain bytes nor a container has serialize(Archive&).
class Archive {
 public:
  /// Reads or writes so many bytes at the address.
  using Transfer = std::function<void(void*, std::size_t)>;

  explicit Archive(Transfer transfer) : transfer_(std::move(transfer)) {}

  /// The text must outlive either of these.
  static Archive appending_to(std::string& text) {
    return Archive([&text](void* bytes, std::size_t count) { text.append(static_cast<char*>(bytes), count); });
  }
  static Archive reading(std::string_view text) {
    return Archive([text](void* bytes, std::size_t count) mutable {
      text.remove_prefix(text.copy(static_cast<char*>(bytes), count));
    });
  }

  template <class... Items>
  void operator()(Items&... items) {
    (pass(items), ...);
  }

 private:
  template <class Item>
  void pass(Item& item) {
    if constexpr (requires { item.serialize(*this); }) {
      item.serialize(*this);
    } else if constexpr (std::is_trivially_copyable_v<Item>) {
      transfer_(&item, sizeof item);
    } else {
      pass_members(item);
    }
  }

  template <class Container>
  void pass_members(Container& items) {
    using Member = typename Container::value_type;
    std::size_t count = items.size();
    pass(count);
    items.resize(count);
    if constexpr (std::is_trivially_copyable_v<Member>) {
      if (count > 0) transfer_(items.data(), count * sizeof(Member));
    } else {
      for (Member& member : items) pass(member);
    }
  }

  Transfer transfer_;
};

}  // namespace ssvm
