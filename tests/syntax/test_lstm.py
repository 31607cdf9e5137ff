import pytest
import torch

from vlparse_core.syntax.lstm import lstm_states


@pytest.mark.parametrize("bidirectional", [False, True])
@pytest.mark.parametrize("scale", [1, 200])
def test_one_sentence_has_the_states_that_torch_gives(bidirectional, scale):
    torch.manual_seed(0)
    layer = torch.nn.LSTM(7, 5, batch_first=True, bidirectional=bidirectional)
    inputs = scale * torch.randn(1, 9, 7)
    with torch.inference_mode():
        torch.testing.assert_close(lstm_states(layer, inputs), layer(inputs)[0], atol=1e-4, rtol=0)
