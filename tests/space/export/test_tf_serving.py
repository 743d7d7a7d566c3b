"""What TensorFlow Serving reads, checked with its own messages."""

import json
from concurrent.futures import ThreadPoolExecutor

import grpc
import numpy as np
import pytest
import tensorflow as tf
from google.protobuf import text_format

import box_keras
from box_keras import Hierarchy
from box_keras.space.export.saved_model import write_config
from tests import oracles
from tests.serving import (
    DEMO,
    ROOT,
    assert_same_json,
    documented_rest_calls,
    oldest_library,
    rest_answer,
    run_documented_grpc_calls,
    through_cc_loader,
)


def messages(name):
    return pytest.importorskip(f"tensorflow_serving.{name}")


def served_models(path):
    config = messages("config.model_server_config_pb2").ModelServerConfig()
    models = text_format.Parse(path.read_text(), config).model_config_list.config
    return [(model.name, model.base_path, model.model_platform) for model in models]


def test_models_config_names_the_model_and_keeps_an_edit(tmp_path):
    folder = tmp_path / 'plän "b"'
    folder.mkdir()
    write_config(folder)
    assert served_models(folder / "models.config") == [
        ('plän "b"', '/models/plän "b"', "tensorflow")
    ]
    (folder / "models.config").write_text("edited")
    write_config(folder)
    assert (folder / "models.config").read_text() == "edited"
    assert served_models(DEMO.parent / "models.config") == [("demo", "/models/demo", "tensorflow")]


def test_the_warm_up_records_replay(tmp_path):
    log = messages("apis.prediction_log_pb2").PredictionLog
    long_name = "ü" * 200  # its length takes two bytes
    version = box_keras.fit(Hierarchy.from_edges([("a", long_name)], "part_of")).export(tmp_path)
    records = tf.data.TFRecordDataset(str(version / "assets.extra/tf_serving_warmup_requests"))
    requests = [
        {
            "signature_name": request.model_spec.signature_name,
            "inputs": {
                name: [text.decode() for text in tf.make_ndarray(tensor)]
                for name, tensor in request.inputs.items()
            },
        }
        for request in (log.FromString(one.numpy()).predict_log.request for one in records)
    ]
    signatures = [request["signature_name"] for request in requests]
    assert signatures == ["serving_default", "ancestors", "descendants", "boxes"]
    answers = through_cc_loader(version, requests, oldest_library())["answers"]
    assert [answer["outputs"]["known"] for answer in answers] == [[True]] * 4


def test_the_documented_rest_bodies_get_the_documented_answers():
    calls = documented_rest_calls()
    assert len({body.get("signature_name") for body, _ in calls}) == 4
    for body, shown in calls:
        assert_same_json(rest_answer(DEMO / "1", body), shown)


def test_the_documented_grpc_calls_fit_the_signatures():
    service, predict = messages("apis.prediction_service_pb2_grpc"), messages("apis.predict_pb2")
    loaded, asked = tf.saved_model.load(str(DEMO / "1")), []

    class StandIn(service.PredictionServiceServicer):
        def Predict(self, request, context):
            asked.append(request.model_spec.signature_name)
            inputs = {key: tf.constant(tf.make_ndarray(one)) for key, one in request.inputs.items()}
            outputs = loaded.signatures[asked[-1]](**inputs)
            protos = {key: tf.make_tensor_proto(one) for key, one in outputs.items()}
            return predict.PredictResponse(outputs=protos)

    server = grpc.server(ThreadPoolExecutor(1))
    service.add_PredictionServiceServicer_to_server(StandIn(), server)
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    try:
        run_documented_grpc_calls(port)
    finally:
        server.stop(None)
    assert set(asked) == set(loaded.signatures)


def test_the_ready_model_is_small_and_format_1_still_opens_whole():
    assert sum(path.stat().st_size for path in (DEMO / "1").rglob("*")) < 1_000_000
    assert json.loads((DEMO / "1/assets.extra/box_keras.json").read_text())["format_version"] == 1
    space = box_keras.load(DEMO / "1")
    source = box_keras.read_hierarchy(ROOT / "examples/instruments.csv")
    assert (space.names, space.relations) == (source.names, ("is_a", "has_part"))
    assert (space.settings["recipe"], space.k) == ("faithful", 100)
    assert space.metrics["all_pairs"] == space.evaluate()
    for relation in space.relations:
        said = {(head, tail) for head in space.names for tail in space.ancestors(head, relation)}
        assert said == set(source.named(np.array(list(oracles.truth(source, relation)))))
