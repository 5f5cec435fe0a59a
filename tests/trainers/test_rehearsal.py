from eventive import Extractor, Schema
from eventive.data_loaders import credit_of
from eventive.data_loaders.starter import SCHEMA, read_starter
from eventive.trainers.recipe import build_trainer
from eventive.trainers.rehearsal import with_rehearsal
from tests.tiny import SMALL_HEADS, corpus


def test_the_new_data_is_repeated_among_twice_as_much_old_training_text():
    mixed = with_rehearsal(corpus(), 20)
    new, old = mixed[:100], mixed[100:]
    ratio = sum(len(story.text) for story in old) / sum(len(document.text) for document in new)
    assert new == corpus() * 20 and 2 <= ratio < 2.5
    assert {story.text for story in old} <= {story.text for story in read_starter()["train"]}


def test_only_a_starter_model_rehearses_and_others_are_told_what_they_may_forget(encoders, tmp_path, caplog):
    def windows(credits, **settings):
        extractor = Extractor.from_encoder(encoders(), SCHEMA.join(Schema.infer(corpus())), **SMALL_HEADS)
        extractor.model.config.update({"trained": True, "data_credits": credits})
        extractor.save_pretrained(tmp_path / "old")
        settings["num_train_epochs"] = 3
        trainer = build_trainer({"train": corpus()}, "jseegraph", str(tmp_path / "old"), tmp_path / "new", settings)
        return len(trainer.train_dataset), trainer.args.num_train_epochs

    count, epochs = windows([credit_of("starter")])
    assert count > 15 and epochs == 1 and "forget" not in caplog.text
    assert windows([credit_of("starter")], rehearse=False) == windows(["Other data."]) == (5, 3)
    assert "forget the 33 event types" in caplog.text
