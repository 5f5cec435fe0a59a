"""Train METOR, which assigns argument roles, given triggers and typed entities.

    accelerate launch --config_file examples/accelerate/one_gpu.yaml examples/train_metor.py \\
        --data starter --model_name_or_path google-bert/bert-base-cased --output_dir out/roles --do_predict

Every field of `MetorTrainingArguments` is a flag; `--help` lists them.
"""

from script_arguments import parse, report_test_scores

from eventive import Extractor, MetorTrainer, MetorTrainingArguments, Schema


def main() -> None:
    script, training = parse(MetorTrainingArguments)
    corpus = script.corpus()
    settings = {"preset": training.preset, **script.config_fields()}
    extractor = Extractor.from_encoder(script.model_name_or_path, Schema.infer(corpus["train"]), "metor", **settings)
    trainer = MetorTrainer(
        model=extractor.model,
        args=training,
        processing_class=extractor.processor,
        train_dataset=corpus["train"],
        eval_dataset=corpus.get("validation"),
    )
    trainer.train(training.resume_from_checkpoint)  # saves the model with its card; --push_to_hub uploads them too
    report_test_scores(trainer, corpus)
    trainer.accelerator.end_training()


if __name__ == "__main__":
    main()
