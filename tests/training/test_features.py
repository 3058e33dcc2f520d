import math
import os

from glyphnas.training import cache_folder, features


def build(source, seconds=math.inf):
    return source.build(seconds, lambda fraction: None)


def test_the_cache_is_keyed_by_content_and_reused(source_of):
    entry = build(source_of())
    written = entry.shard(0).stat().st_mtime_ns
    assert (entry.shards, entry.pictures) == (2, 3)
    assert build(source_of(train=slice(7, None, -1))) == entry
    assert entry.shard(0).stat().st_mtime_ns == written
    assert source_of(side=300).restore(0, 0).folder != entry.folder
    assert source_of(train=slice(1, 9)).restore(0, 0).folder != entry.folder


def test_a_lost_file_is_made_again_as_it_was(source_of):
    entry = build(source_of())
    content = entry.shard(1).read_bytes()
    entry.shard(1).unlink()
    assert source_of().restore(entry.shards, entry.pictures).shard(1).read_bytes() == content


def test_an_entry_keeps_within_its_size_and_its_time(source_of, monkeypatch):
    hurried = build(source_of(), seconds=0)
    assert (hurried.shards, hurried.pictures) == (1, 1)
    monkeypatch.setattr(features, "CROP_BYTES", hurried.shard(0).stat().st_size + 1)
    monkeypatch.setattr(features, "PICTURE_BYTES", 2.5 * hurried.picture(0).stat().st_size)
    entry = build(source_of())
    assert (entry.shards, entry.pictures) == (1, 2)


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
