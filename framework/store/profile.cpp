#include "store/profile.hpp"

#include "support/error.hpp"

namespace ssvm {
namespace {

template <class Key, class Number>
void write_map(const h5::Group& group, const std::map<Key, Number>& map) {
  std::vector<Key> keys;
  std::vector<Number> values;
  for (const auto& [key, value] : map) {
    keys.push_back(key);
    values.push_back(value);
  }
  if constexpr (std::is_same_v<Key, std::string>) {
    group.write_texts("keys", keys);
  } else {
    group.write("keys", keys);
  }
  group.write("values", values);
}

template <class Key, class Number>
void read_map(const h5::Group& group, std::map<Key, Number>& map) {
  std::vector<Key> keys;
  if constexpr (std::is_same_v<Key, std::string>) {
    keys = group.read_texts("keys");
  } else {
    keys = group.read<Key>("keys");
  }
  const std::vector<Number> values = group.read<Number>("values");
  if (keys.size() != values.size()) fail("the keys and the values of the profile do not agree");
  for (std::size_t k = 0; k < keys.size(); ++k) map[keys[k]] = values[k];
}

}  // namespace

void write_profile(const h5::Group& group, const Profile& profile) {
  group.set_all({{"lines", static_cast<double>(profile.lines)}, {"isolation", profile.isolation}});
  write_map(group.create("gaps"), profile.fields.gaps);
  write_map(group.create("lengths"), profile.fields.lengths);
  write_map(group.create("shares"), profile.shares);
}

Profile read_profile(const h5::Group& group) {
  const Settings about = group.attributes();
  Profile profile{.lines = about.count("lines"), .isolation = about.number("isolation")};
  read_map(group.open("gaps"), profile.fields.gaps);
  read_map(group.open("lengths"), profile.fields.lengths);
  read_map(group.open("shares"), profile.shares);
  return profile;
}

}  // namespace ssvm
