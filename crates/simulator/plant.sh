#!/usr/bin/env bash
# Plants bugs in a copy of the rules, and fails unless the simulator catches each.
# They need a build of their own, so unlike those in tests/planted_bugs.rs they are not part of `npm test`.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

# Cargo takes the copy for the original, so in a shared folder the next ordinary build would keep the bugs.
export CARGO_TARGET_DIR="$PWD/target/planted"
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
git ls-files -z | xargs -0 cp --parents --target-directory "$copy"
cd "$copy"

bugs=()

# One build holds every bug. The faulty expression takes the sound one's place while PLANTED has the bug's name.
plant() {
  local name=$1 file=crates/billing/src/$2 sound=$3 faulty=$4 source
  source=$(<"$file")
  [[ $source == *"$sound"* ]] || { echo "$name: $file no longer has: $sound" && exit 1; }
  local switch="(if crate::is_planted(\"$name\") { $faulty } else { $sound })"
  printf '%s\n' "${source/"$sound"/"$switch"}" >"$file"
  bugs+=("$name")
}

sed -i.orig '1i\
#![allow(unused_parens)]
' crates/billing/src/lib.rs
cat >>crates/billing/src/lib.rs <<'RUST'
fn is_planted(name: &str) -> bool {
    static PLANTED: std::sync::OnceLock<String> = std::sync::OnceLock::new();
    PLANTED.get_or_init(|| std::env::var("PLANTED").unwrap_or_default()) == name
}
RUST

plant "A month is 30 days" time.rs 'self.utc().checked_add_months(count)' 'Some(self.plus(months * 30 * DAY).utc())'
plant "A later failure moves the end of grace" snapshot.rs 'known.at.min(failure.at)' 'known.at.max(failure.at)'
plant "An old event overwrites a newer one" snapshot.rs 'fact.stamp >= record.fact.stamp' 'true'
plant "Free time clears the paid months" timeline/dates.rs '*date < free_from' '*date < start'
plant "A free month counts as a trial" timeline/dates.rs 'charge.payment.fact.is_first()' 'true'
plant "A restart deducts time that was not credited" timeline/dates.rs 'charge.payment.fact.shows_credits()' 'false'
plant "A period ends with its shortest line" timeline/charges.rs \
  'self.lines.iter().map(|line| line.end).fold(self.start, Time::max)' \
  'self.lines.iter().map(|line| line.end).fold(Time::MAX, Time::min)'

# This builds the simulator as `npm run simulate` does, so a copy of `target` saves building the dependencies again.
cargo build --quiet --profile simulate --package tallyhook-simulator
for name in "${bugs[@]}"; do
  verdict=$(PLANTED=$name "$CARGO_TARGET_DIR/simulate/tallyhook-simulator" --steps 2000000 | grep '^Seed .* failed' || true)
  [ -n "$verdict" ] || { echo "$name: missed" && exit 1; }
  echo "$name: ${verdict:0:200}"
done
