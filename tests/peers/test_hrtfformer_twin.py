from twins import hrtfformer, layers


def test_output_loss_and_gradients_match(probe):
    tensors, sizes, results = probe("hrtfformer")
    twin = layers.load(hrtfformer.HRTFformer(sizes), tensors)
    basis = hrtfformer.harmonics(tensors["grid"])
    layers.assert_close(results["inferred"], basis @ twin.eval()(results["input"]))

    output = basis @ twin.train()(results["input"])
    layers.assert_close(results["output"], output)
    loss = hrtfformer.loss(output - results["truth"], results["neighbours"].long())
    layers.assert_close(results["loss"], loss)
    loss.backward()
    layers.assert_same_gradients(twin, results)
