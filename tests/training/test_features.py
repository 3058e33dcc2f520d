import math
import os

from glyphnas.training import cache_folder, features
from glyphnas.training.features import Parts


def build(source, seconds=math.inf):
    return source.build(seconds, lambda fraction: None)


def test_the_cache_is_keyed_by_content_and_reused(source_of):
    entry = build(source_of())
    written = entry.shards[0].stat().st_mtime_ns
    assert entry.counts == (2, 2, 3)
    assert build(source_of(train=slice(7, None, -1))) == entry
    assert entry.shards[0].stat().st_mtime_ns == written
    assert source_of(side=300).restore(Parts(1, 0, 0)).shards[0] != entry.shards[0]
    assert source_of(train=slice(1, 9)).restore(Parts(1, 0, 0)).shards[0] != entry.shards[0]


def test_a_lost_file_is_made_again_as_it_was(source_of):
    entry = build(source_of())
    content = entry.shards[1].read_bytes()
    entry.shards[1].unlink()
    assert source_of().restore(entry.counts).shards[1].read_bytes() == content


def test_an_entry_keeps_within_its_size_and_its_time(source_of, monkeypatch):
    hurried = build(source_of(), seconds=0)
    assert hurried.counts == (1, 1, 1)
    shard, picture = (files[0].stat().st_size for files in (hurried.shards, hurried.judging))
    monkeypatch.setattr(features, "MAX_BYTES", Parts(shard + 1, 1, 5 * picture // 2))
    assert build(source_of()).counts == (1, 1, 2)


def test_the_longest_unused_entries_make_room(tmp_path, monkeypatch):
    monkeypatch.setenv("GLYPHNAS_CACHE", str(tmp_path))
    monkeypatch.setattr(cache_folder, "LIMIT_BYTES", 250)
    for used, key in ((3, "aa"), (1, "bb"), (2, "cc")):
        (entry := cache_folder.claim_entry(key, 0)).joinpath("x.safetensors").write_bytes(
            bytes(100)
        )
        os.utime(entry, (used, used))
    entry = cache_folder.claim_entry("dd", 100)
    assert sorted(path.name for path in entry.parent.iterdir()) == ["aa", "dd"]
